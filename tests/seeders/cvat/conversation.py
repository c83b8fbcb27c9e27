"""Plain requests, good and bad, which a real CVAT server and the stand-in must answer alike.

`recorded.jsonl` holds the outline of each answer of CVAT 2.54.1. To record them again, set CVAT_URL and an
admin's login, and run `python -m tests.seeders.cvat.conversation`. It removes what it makes.
"""

import json
import os
import secrets
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.seeders.cvat import exercises
from tests.seeders.cvat.fixtures import Server
from tests.seeders.cvat.rig import Rig, listed

RECORDING = Path(__file__).with_name("recorded.jsonl")
ECHOED = {"stage", "state", "resolved", "role", "points", "position", "rotation", "markdown"}
"""Fields whose values are compared. Of all others only the type is kept, so no secret can be recorded."""
NAME = "conversation"
CHECKBOX = {"input_type": "checkbox", "mutable": False, "values": ["false"], "default_value": "false"}


def outline(node):
    """The fields of an answer, with one entry of each list and a blank for each value."""
    if isinstance(node, dict):
        return {key: value if key in ECHOED else outline(value) for key, value in node.items()}
    if isinstance(node, list):
        return [outline(entry) for entry in node[:1]]
    return None if node is None else type(node)()


def recorded():
    return [json.loads(line) for line in RECORDING.read_text().splitlines()]


def converse(server, folder):
    """Each step's name, method, status and outline, in order."""
    with ExitStack() as cleanup:
        rig = Rig(exercises.drawing(), NAME, folder)
        cleanup.callback(server.clean, NAME)
        talk = Conversation(server, rig.push(), cleanup)
        for topic in (talk.accounts, talk.projects, talk.shapes, talk.worker, talk.review, talk.quality):
            topic()
        return talk.transcript


class Conversation:
    def __init__(self, server, rig, cleanup):
        self.server, self.cleanup, self.transcript = server, cleanup, []
        self.admin, self.solver = server.client(), rig.solver(server)
        (job,) = listed(self.solver, "jobs")
        self.job, self.task, self.project = job["id"], job["task_id"], job["project_id"]
        self.label = listed(self.admin, "labels", project_id=self.project)[0]["id"]

    def ask(self, step, request, body=None, client=None, accept="*/*"):
        method, path = request.split()
        reply = (client or self.admin).request(method, path, json=body, headers={"Accept": accept})
        answer = reply.json() if reply.content.startswith((b"{", b"[")) else None
        line = {"step": step, "method": method, "status": reply.status_code, "answer": outline(answer)}
        self.transcript.append(line)
        return answer

    def make(self, step, kind, body):
        """Create something that the task's removal would leave behind, and give its path."""
        path = f"{kind}/{self.ask(step, f'POST {kind}', body)['id']}"
        self.cleanup.callback(self.admin.delete, path)
        return path

    def register(self, step, username):
        password = secrets.token_urlsafe()
        login = {"username": username, "email": f"{username}@example.test"}
        body = login | {"password1": password, "password2": password}
        self.ask(step, "POST auth/register", body, self.server.client())

    def accounts(self):
        ask = self.ask
        self.register("register", NAME)
        (account,) = (user for user in listed(self.admin, "users") if user["username"] == NAME)
        user = f"users/{account['id']}"
        self.cleanup.callback(self.admin.delete, user)
        self.register("register twice", NAME)
        self.register("register a short name", "zq")
        ask("wrong password", "POST auth/login", {"username": NAME, "password": "x"}, self.server.client())
        ask("rename a user to a short name", f"PATCH {user}", {"username": "zq"})
        ask("make a user a worker", f"PATCH {user}", {"groups": ["worker"]})
        ask("list users", "GET users?page_size=100")
        self.make("create an organisation", "organizations", {"slug": NAME, "name": NAME})
        ask("a slug that is taken", "POST organizations", {"slug": NAME})
        ask("a slug of 17 letters", "POST organizations", {"slug": "a" * 17})
        invitation = {"email": f"{NAME}@example.test", "role": "worker"}
        ask("invite", f"POST invitations?org={NAME}", invitation)
        ask("invite twice", f"POST invitations?org={NAME}", invitation)
        ask("invite to no organisation", "POST invitations", invitation)
        ask("list members", f"GET memberships?org={NAME}")
        ask("about the server", "GET server/about")
        ask("accept only plain JSON", "GET users/self", accept="application/json")

    def projects(self):
        ask = self.ask
        label = {"name": "cart", "type": "rectangle", "attributes": [{"name": "full", **CHECKBOX}]}
        project = self.make("create a project", "projects", {"name": NAME, "labels": [label]})
        number = int(project.split("/")[1])
        namesake = self.make("a project's name twice", "projects", {"name": NAME})
        ask("a label twice", "POST projects", {"name": NAME, "labels": [{"name": "a"}, {"name": "a"}]})
        skeleton = {
            "name": "pin",
            "type": "skeleton",
            "sublabels": [{"name": "tip", "type": "points"}],
            "svg": '<circle cx="50" cy="50" data-node-id="1" data-label-name="tip"></circle>',
        }
        self.make("create a skeleton", "projects", {"name": NAME, "labels": [skeleton]})
        ask("add a label", f"PATCH {project}", {"labels": [{"name": "crate"}]})
        ask("list labels", f"GET labels?project_id={number}")
        cart, crate = (f"labels/{label['id']}" for label in listed(self.admin, "labels", project_id=number))
        ask("add an attribute", f"PATCH {cart}", {"attributes": [{"name": "tipped", **CHECKBOX}]})
        ask("leave attributes out", f"PATCH {cart}", {"attributes": []})
        ask("rename a label", f"PATCH {cart}", {"name": "trolley"})
        ask("delete a label", f"DELETE {crate}")
        ask("create a task", "POST tasks", {"name": NAME, "project_id": number, "segment_size": 20})
        ask("delete a project", f"DELETE {namesake}")
        ask("get a task", f"GET tasks/{self.task}")
        ask("get its frames", f"GET tasks/{self.task}/data/meta")
        ask("send data twice", f"POST tasks/{self.task}/data", {"server_files": ["a/"], "image_quality": 70})
        ask("list jobs", f"GET jobs?task_id={self.task}")
        ask("a page past the end", f"GET jobs?task_id={self.task}&page=99")
        ask("a job that is not there", "GET jobs/99999999")

    def drawn(self, **changes):
        box = {"type": "rectangle", "frame": 0, "label_id": self.label, "points": [1, 1, 5, 5]}
        return {"shapes": [box | changes]}

    def shapes(self):
        self.ask("replace shapes", f"PUT jobs/{self.job}/annotations/", self.drawn())
        self.ask("get shapes", f"GET jobs/{self.job}/annotations/")
        odd_shapes = {
            "an inverted box": {"points": [50, 50, 10, 10]},
            "a box beyond the image": {"points": [-10, -10, 900, 900]},
            "a mask whose runs are too few": {"type": "mask", "points": [1, 2, 20, 30, 23, 32]},
            "a frame past the end": {"frame": 99},
            "a box of three numbers": {"points": [1, 2, 3]},
            "a negative rotation": {"rotation": -10},
            "a whole turn": {"rotation": 360},
        }
        for step, changes in odd_shapes.items():
            self.ask(step, f"PATCH tasks/{self.task}/annotations/?action=create", self.drawn(**changes))
        outside = self.drawn(frame=99)
        self.ask("a frame outside the job", f"PATCH jobs/{self.job}/annotations/?action=create", outside)

    def worker(self):
        def ask(step, request, body=None):
            self.ask(f"a worker {step}", request, body, self.solver)

        job = f"jobs/{self.job}"
        ask("gets their job", f"GET {job}")
        ask("gets its task", f"GET tasks/{self.task}")
        ask("saves shapes", f"PUT {job}/annotations/", self.drawn())
        issue = {"job": self.job, "frame": 0, "position": [1, 1], "message": "Is it a car?"}
        ask("raises an issue", "POST issues", issue)
        ask("sets the state", f"PATCH {job}", {"state": "completed"})
        ask("sets the stage", f"PATCH {job}", {"stage": "validation"})
        ask("sets the assignee", f"PATCH {job}", {"assignee": self.admin.get("users/self").json()["id"]})
        ask("renames a label", f"PATCH labels/{self.label}", {"name": "van"})
        ask("creates a project", "POST projects", {"name": NAME})
        ask("creates an organisation", "POST organizations", {"slug": f"{NAME}2"})

    def review(self):
        ask, job = self.ask, f"PATCH jobs/{self.job}"
        place = {"job": self.job, "frame": 0, "position": [10.123456789, 20, 100, 80]}
        issue = ask("raise an issue", "POST issues", place | {"message": "Too loose"})["id"]
        ask("an issue with no message", "POST issues", place)
        ask("list issues", f"GET issues?job_id={self.job}")
        ask("comment", "POST comments", {"issue": issue, "message": "Mended"})
        ask("list comments", f"GET comments?job_id={self.job}")
        ask("resolve an issue", f"PATCH issues/{issue}", {"resolved": True})
        ask("set the state", job, {"state": "completed"})
        ask("set the stage alone", job, {"stage": "validation"})
        ask("set stage and state", job, {"stage": "acceptance", "state": "completed"})
        ask("a misspelt state", job, {"state": "in_progress"})
        ask("unassign", job, {"assignee": None, "stage": "annotation", "state": "in progress"})
        ask("an assignee who is not there", job, {"assignee": 99999999})
        guide = {"project_id": self.project, "markdown": "# Cars\n"}
        path = f"guides/{ask('create a guide', 'POST guides', guide)['id']}"
        ask("a second guide", "POST guides", guide)
        ask("change a guide", f"PATCH {path}", {"markdown": "# Vans\n"})
        ask("get a guide", f"GET {path}")

    def quality(self):
        ask, task = self.ask, {"task_id": self.task}
        ask("create an ordinary job", "POST jobs", task | {"type": "annotation"})
        ask("a report with no ground truth", "POST quality/reports", task)
        truth = task | {"type": "ground_truth", "frame_selection_method": "manual", "frames": [1]}
        ask("create ground truth", "POST jobs", truth)
        ask("ground truth twice", "POST jobs", truth)
        (settings,) = ask("get quality settings", f"GET quality/settings?task_id={self.task}")["results"]
        ask("change quality settings", f"PATCH quality/settings/{settings['id']}", {"iou_threshold": 0.5})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        steps = converse(Server(os.environ["CVAT_URL"].rstrip("/"), None), Path(scratch))
    RECORDING.write_text("".join(json.dumps(step, separators=(",", ":")) + "\n" for step in steps))
