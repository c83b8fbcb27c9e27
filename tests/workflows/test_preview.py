import re

from goldseed import workflows


def test_a_video_is_shown_frame_by_frame_with_its_flaws(tmp_path):
    page = workflows.preview("qa-T12", workflows.Folders(tmp_path, tmp_path)).read_text()
    figures = re.findall(r"<figure>.*?</figure>", page, flags=re.DOTALL)
    assert all(figure.count('class="gold"') <= 6 for figure in figures)
    assert sum('class="flaws"' in figure for figure in figures) == 3
