import re

from goldseed import workflows
from goldseed.fixtures.tasks.qa.t12 import MEETINGS


def test_a_video_is_shown_frame_by_frame_with_its_flaws(tmp_path):
    page = workflows.preview("qa-T12", workflows.Folders(tmp_path, tmp_path)).read_text()
    figures = re.findall(r"<figure>.*?</figure>", page, flags=re.DOTALL)
    assert all(figure.count('class="gold"') <= 2 * MEETINGS for figure in figures)
    assert sum('class="flaws"' in figure for figure in figures) == 3


def test_faults_that_only_the_rubric_knows_are_marked_and_so_are_missing_boxes(tmp_path):
    page = workflows.preview("qa-T20", workflows.Folders(tmp_path, tmp_path)).read_text()
    images, flaws = page.split("Flaws (12 in all)")
    assert "8 of 30 are shown" in images
    assert (flaws.count('class="flaws"'), flaws.count('class="missed"')) == (10, 2)
