from dataclasses import replace

from goldseed import workflows
from goldseed.fixtures.tasks.qa import t08


def test_a_sketch_gives_the_description_that_the_source_gives(tmp_path, monkeypatch):
    folders = workflows.Folders(tmp_path / "tasks", tmp_path / "out")
    sources, generate = [], t08.TASK.source

    def source(context):
        sources.append((generate(context), t08.sketch(context)))
        return sources[-1][0]

    monkeypatch.setattr(t08, "TASK", replace(t08.TASK, source=source))
    sketched = workflows.describe("qa-T08", folders)
    assert not sources
    monkeypatch.setattr(t08, "TASK", replace(t08.TASK, sketch=None))
    assert workflows.describe("qa-T08", folders) == sketched
    real, sketch = (
        {item.name: sorted(own.labels) for item, own in made.gold.sheets()} for made in sources[0]
    )
    assert real == sketch
