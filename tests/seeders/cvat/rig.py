"""An exercise with its folders, and the steps that a push takes with a seeder."""

from goldseed.gold import store
from goldseed.seeders.base import Mark, Options, Target
from goldseed.seeders.cvat import CvatSeeder


class Rig:
    def __init__(self, exercise, task, folder, url=None):
        self.start, self.solved = exercise.start, exercise.solved
        self.target = Target(task, folder / "public", folder / "work", Options(url))
        exercise.write_media(self.target.public)
        self.seeder = CvatSeeder(self.target)

    def push(self):
        """As a new process would, knowing nothing of any earlier one."""
        self.seeder = CvatSeeder(self.target)
        self.seeder.connect()
        self.seeder.remove()
        self.seeder.push(self.start)
        found = self.pull()
        assert self.seeder.differences(self.start, found) == []
        self.seeder.seal(Mark("start", "pushed", store.digest(found)))
        return self

    def pull(self):
        return self.seeder.pull(self.start)

    def solver(self, server):
        access = self.seeder.access(self.start)
        return server.client(access.login, access.password)


def listed(client, kind, **query):
    reply = client.get(kind, params={**query, "page_size": 500}).raise_for_status()
    return sorted(reply.json()["results"], key=lambda one: one["id"])
