"""Holding the stand-in, and the seeder's requests, against the real server's schema and recorded answers."""

import re

import jsonschema
import pytest
import yaml

from tests.seeders.cvat import exercises
from tests.seeders.cvat.conversation import ECHOED, converse, recorded
from tests.seeders.cvat.fixtures import stand_in
from tests.seeders.cvat.relay import relaying
from tests.seeders.cvat.rig import Rig
from tests.seeders.cvat.test_faults import everything

# The schema leaves out the chunks of an upload, and the download that an export's record points to.
UNLISTED = re.compile(r"/data/1_[0-9a-f-]{36}$|/dataset/download$")


def as_json_schema(node, closed):
    """OpenAPI 3.0's dialect as JSON Schema. If `closed`, a field that it does not declare is an error."""
    if isinstance(node, list):
        return [as_json_schema(one, closed) for one in node]
    if not isinstance(node, dict):
        return node
    plain = {key: as_json_schema(value, closed) for key, value in node.items()}
    if closed and "properties" in node and node.get("type") == "object":
        plain["additionalProperties"] = False
    return {"anyOf": [plain, {"type": "null"}]} if node.get("nullable") is True else plain


class Contract:
    def __init__(self, path):
        self.api = yaml.load(path.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.components = as_json_schema(self.api["components"], closed=True)

    def operation(self, request):
        for template in sorted(self.api["paths"], key=lambda path: path.count("{")):
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template.rstrip("/")), request.path.rstrip("/")):
                return self.api["paths"][template][request.method.lower()]
        raise AssertionError(f"the schema has no {request.path}")

    def complaints(self, content, body):
        schemas = [one["schema"] for kind, one in content.get("content", {}).items() if "json" in kind]
        schema = {**as_json_schema(schemas[0], closed=True), "components": self.components} if schemas else {}
        best = jsonschema.exceptions.best_match(jsonschema.Draft7Validator(schema).iter_errors(body))
        return [f"{best.json_path}: {best.message[:200]}"] if best else []

    def breaches(self, request, reply):
        operation, found = self.operation(request), []
        declared = {parameter["name"] for parameter in operation.get("parameters", ())}
        found += [f"no parameter {name}" for name in request.query.keys() - declared]
        if request.body.startswith(b"{"):
            found += self.complaints(operation["requestBody"], request.json)
        if "json" in reply.headers.get("content-type", ""):
            found += self.complaints(operation["responses"][str(reply.status_code)], reply.json())
        return [f"{request.method} {re.sub('[0-9]+', '#', request.path)}: {one}" for one in found]


def test_every_exchange_of_every_exercise_fits_the_schema(shared, tmp_path):
    contract = Contract(shared / "platforms/cvat/schema.yml")
    with stand_in(tmp_path) as server, relaying(server.url) as relay:
        for exercise in (*exercises.ALL, everything):
            rig = Rig(exercise(), exercise.__name__, tmp_path / exercise.__name__, relay.url).push()
            rig.seeder.solve(rig.start, rig.solved)
            rig.pull()
            rig.seeder.remove()
    listed_ones = [one for one in relay.exchanges if not UNLISTED.search(one[0].path)]
    assert len(listed_ones) > 500
    breaches = sorted({breach for one in listed_ones for breach in contract.breaches(*one)})
    assert not breaches, "\n".join(breaches)


def assert_alike(ours, theirs, echoed, place):
    """The stand-in may leave fields out, but has none of its own and none of another type."""
    if ours is None or theirs is None:
        return
    if isinstance(ours, dict):
        assert ours.keys() <= theirs.keys(), place
        for key, value in ours.items():
            assert not (echoed and key in ECHOED) or value == theirs[key], f"{place}.{key}"
            assert_alike(value, theirs[key], False, f"{place}.{key}")
    elif isinstance(ours, list):
        assert isinstance(theirs, list), place
        for one, other in zip(ours[:1], theirs[:1], strict=False):
            assert_alike(one, other, False, place)
    else:
        assert isinstance(ours, str) == isinstance(theirs, str), place


def test_the_stand_in_answers_as_the_real_server_did(tmp_path):
    with stand_in(tmp_path) as server:
        transcript = converse(server, tmp_path / "task")
    for ours, theirs in zip(transcript, recorded(), strict=True):
        assert (ours["step"], ours["status"]) == (theirs["step"], theirs["status"])
        echoed = ours["method"] != "GET" and ours["status"] < 300
        assert_alike(ours["answer"], theirs["answer"], echoed, ours["step"])


@pytest.mark.parametrize("path", ["projects", "jobs/1/annotations"])
def test_the_stand_in_lets_nobody_in_without_a_login(tmp_path, path):
    with stand_in(tmp_path) as server:
        client = server.client()
        client.cookies.clear()
        assert client.get(path).status_code == 401
