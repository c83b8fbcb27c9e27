"""The six kinds, proven on the real server."""

import pytest

from goldseed.gold.shapes import ShapeType
from goldseed.workflows.proving import prove
from tests.seeders.label_studio.exercises import own_task

BOX, POLYGON, POINT = ShapeType.BOX, ShapeType.POLYGON, ShapeType.POINT


@pytest.mark.live
@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("draw", POINT),
        ("fix", POLYGON),
        ("review", BOX),
        ("triage", POLYGON),
        ("classify", BOX),
        ("adjudicate", POINT),
    ],
)
def test_each_kind_is_proven_live(label_studio, task, tmp_path, kind, shape):
    proof = prove(task, own_task(task, tmp_path, kind, shape), live=True, audit=False)
    assert [trial for trial in proof.trials if not trial.ok] == []
    assert [trial.name for trial in proof.trials[-2:]] == ["live: solved", "live: start"]
