"""The six kinds, done with the mouse and keys in Label Studio's own editor."""

import pytest
from playwright.sync_api import expect

from goldseed import workflows
from goldseed.fixtures.build import Build
from goldseed.gold.shapes import ShapeType
from tests.seeders.label_studio.browser import Picture, open_task, save, solvers_page
from tests.seeders.label_studio.exercises import own_task


def same_place(shape, other):
    if ShapeType.POINT in (shape.type, other.type):
        return shape.geometry == other.geometry
    return (shape.geometry & other.geometry).area > 0.9 * (shape.geometry | other.geometry).area


def edit(picture, shown, wanted):
    """Turn the shapes on screen into the wanted ones. Says whether anything had to change."""
    missing, changed = list(wanted), False
    for row, shape in reversed(list(enumerate(shown))):
        fitting = [
            right for right in missing if same_place(shape, right) and shape.label in ("", right.label)
        ]
        if not fitting:
            picture.delete(row)
        elif not shape.label:
            picture.relabel(row, fitting[0].label)
        if fitting:
            missing.remove(fitting[0])
        changed |= not (fitting and shape.label)
    for shape in missing:
        picture.draw(shape)
    return changed or bool(missing)


@pytest.mark.live
@pytest.mark.parametrize("kind", ["draw", "fix", "review", "triage", "classify", "adjudicate"])
def test_a_careful_solver_passes(program, label_studio, task, tmp_path, kind):
    folders = own_task(task, tmp_path, kind, attributes=False)
    pushed = workflows.push(task, "label-studio", folders)
    built = Build.find(task, folders)
    project = built.start.project()
    (item,) = project.items
    given = [*project.predictions, *project.annotations]
    shown = given[-1].shapes if given else ()  # the newest opens first

    # The list of regions holds only the rows that fit on the screen.
    with solvers_page(program("chromium"), pushed, height=1800) as page:
        open_task(page)
        picture = Picture(page, (item.width, item.height))
        expect(picture.regions).to_have_count(len(shown))
        assert edit(picture, shown, built.solved().project().current()[item.name])
        save(page, "Update" if project.annotations else "Submit")

    graded = workflows.grade(task, folders)
    assert graded.outcome == "pass" and graded.score >= 0.95, graded.checks
