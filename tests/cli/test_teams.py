"""An exam for a team, from the roster to the overview."""

import csv
import re
from collections import Counter
from pathlib import Path

import pytest

from goldseed.fixtures.folders import Folders
from goldseed.gold import Shape
from goldseed.grading.key import Key
from tests.material import write_material
from tests.seeders.cvat.fixtures import stand_in
from tests.workflows.teams.solvers import solve

NAMES = ["person-01", "person-02", "person-03", "=<b>person-04"]
INSTANCES = ["person-01", "person-02", "person-03", "b-person-04"]
TEAM = "--task exam --roster people.csv"


@pytest.fixture
def exam(seed, tmp_path):
    write_material(tmp_path / "data", "box", images=3, count=10)
    Path("people.csv").write_text("\n".join(["name", *NAMES]))
    return lambda platform, kind="fix": seed(
        f"new exam --kind {kind} --platform {platform} --images data/images --gold data/gold --complete"
    )


def key_of(instance):
    return Key.load(Path(f"out/exam@{instance}/private/key.json"))


def table(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.mark.parametrize("kind", ["fix", "review", "triage", "adjudicate"])
def test_draws_differ_and_have_as_many_flaws_of_each_type(seed, exam, kind):
    exam("files", kind)
    seed(f"files {TEAM} --dry-run")
    draws = [key_of(instance).flaws for instance in INSTANCES]
    assert len({frozenset(flaw.place for flaw in flaws) for flaws in draws}) == len(draws)
    assert len({frozenset(Counter(flaw.type for flaw in flaws).items()) for flaws in draws}) == 1


def test_each_has_a_login_and_a_sheet_and_a_late_comer_disturbs_nobody(seed, exam, tmp_path):
    exam("cvat")
    with stand_in(tmp_path):
        pushed = seed.json(f"cvat {TEAM}")
        logins = table("out/exam/private/logins.csv")
        assert [row["password"] for row in logins] == [push["password"] for push in pushed]
        for row in logins:
            sheet = Path(row["sheet"]).read_text()
            assert [other for other in logins if other["password"] in sheet] == [row]
            assert "<b>person-04" not in sheet.replace("<b>=", "")
        solve("exam", Folders(instance="person-01"))
        Path("people.csv").write_text("\n".join(["name", "person-05", *NAMES]))
        late, begun, *others = seed.json(f"cvat {TEAM}", status=1)
        assert late["changes"] and [push["changes"] for push in others] == [0, 0, 0]
        assert begun["error"].startswith("person-01: somebody has worked")
        assert seed.json("cvat --task exam --instance person-02")["changes"] == 0
        assert seed.json("grade --task exam --instance person-01")["outcome"] == "pass"
        assert all(cleaned["removed"] for cleaned in seed.json(f"clean {TEAM}"))


def test_the_overview_ranks_the_team_and_finds_what_the_gold_lacks(seed, exam):
    def with_unmarked_object(state):
        shapes = state.project().current()["field 1.jpg"] + [Shape.box((600, 5, 635, 30), "cell", id="new")]
        return state.with_work({"field 1.jpg": shapes})

    exam("files")
    seed(f"files {TEAM}")
    for instance, skill in zip(INSTANCES, (0.4, 1.0, 0.7), strict=False):
        solve("exam", Folders(instance=instance), skill, also=with_unmarked_object)
    Path("people.csv").write_text("\n".join(["name", *NAMES, "absent"]))
    seed(f"grade {TEAM} --csv scores.csv --report team.html", status=3)

    rows = table("scores.csv")
    assert [row["name"] for row in rows] == [*NAMES[:3], f"'{NAMES[3]}", "absent"]
    assert [row["score"] for row in rows] == ["0.3", "0.9", "0.6", "0.0", ""]
    assert (rows[2]["score_low"], rows[2]["score_high"]) == ("0.31", "0.83")
    assert sum(int(cell) for column, cell in rows[0].items() if column.startswith("left: ")) == 6
    overview = Path("team.html").read_text()
    pages = re.findall(r'href="team/(.*)\.html"', overview)
    assert pages == ["person-02", "person-03", "person-01", "b-person-04"]
    assert all(Path(f"team/{page}.html").is_file() for page in pages)
    assert re.findall(r"<h3>(.*)</h3>\s*<p>(.*)</p>", overview) == [("3 of 3 people", "cell: extra (3)")]
    assert "=<b>" not in overview


def test_each_person_keeps_their_gateways_port(seed, exam, tmp_path):
    exam("cvat")
    Path("people.csv").write_text("name\nperson-02")
    line = f"gateway {TEAM} --listen 127.0.0.1:8710 --address http://lead.test"
    with stand_in(tmp_path):
        seed(f"cvat {TEAM}")
        seed(line)
        Path("people.csv").write_text("name\nperson-01\nperson-02")
        seed(f"cvat {TEAM}")
        seed(line)
    logins = table("out/exam/private/logins.csv")
    assert [row["address"][:21] for row in logins] == ["http://lead.test:8711", "http://lead.test:8710"]
    assert "http://lead.test:8711/tasks/" in Path(logins[0]["sheet"]).read_text()
    assert Path("out/exam/private/gateways.sh").read_text().count("nginx -p") == 2
