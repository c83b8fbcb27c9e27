"""One box given to Segment beside one click with the wand, as mean IoU with COCO's outlines.

    python benchmarks/segmenting.py [IMAGES]

It takes every outline on the first 15 photographs by name, and needs the extra `sam`. The box is the
outline's own, the click is in its middle, and the whole photograph is in view.
"""

import os
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median

import numpy as np

from goldseed.authoring import tools
from goldseed.authoring.editor import Editor
from goldseed.authoring.segmenting import Prompt
from goldseed.authoring.session import EditingSession
from goldseed.gold import formats
from goldseed.gold import geometry as geo
from goldseed.gold.errors import collect_warnings
from goldseed.grading.matching import iou

COCO = Path(__file__).parents[2] / "shared/datasets/coco"
SMALL = 32**2
"""COCO's own limit, in square pixels."""


def measure(editor, gold, count):
    """For each outline its area and the IoU of the box, Segment and the wand; and the seconds taken."""
    segmenter, wand = tools.Segment(editor).segmenter, tools.Wand(editor)
    rows, views, prompts = [], [], []
    for name in sorted(gold.shapes)[:count]:
        editor.turn_to(name)
        start = time.process_time()
        segmenter.prepare(editor.image, editor.frame.bounds, editor.frame)
        views.append(time.process_time() - start)
        for outline in gold.shapes[name].geometry:
            box = outline.intersection(editor.frame).envelope
            start = time.process_time()
            found = segmenter.segment(editor.image, editor.frame.bounds, Prompt(box.bounds)).geometry
            prompts.append(time.process_time() - start)
            click = tools.Pointer(*geo.point_inside(outline))
            rows.append(
                (
                    outline.area,
                    *(float(iou(tried, outline)) for tried in (found, wand.stamp(click, click), box)),
                )
            )
    return rows, median(views), median(prompts)


def main(count):
    with tempfile.TemporaryDirectory() as folder, collect_warnings():
        os.environ["XDG_STATE_HOME"] = folder
        session = EditingSession.open([COCO / "images"], Path(folder) / "gold")
        gold = formats.read(COCO / "polygons", session.document.items.values())
        rows, view, prompt = measure(Editor(session, np.random.default_rng(0)), gold, count)
    print(f"{'mean IoU':24}{'outlines':>9}{'Segment':>9}{'wand':>9}{'the box':>9}")
    for title, least in (("all", 0), ("32 pixels and larger", SMALL)):
        columns = list(zip(*(row[1:] for row in rows if row[0] >= least), strict=True))
        print(f"{title:24}{len(columns[0]):9}" + "".join(f"{fmean(column):9.3f}" for column in columns))
    print(f"Median CPU seconds: {view:.1f} for a view, and {prompt:.2f} for a prompt.")


if __name__ == "__main__":
    if COCO.exists() and find_spec("torch") and find_spec("transformers"):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 15)
    else:
        print(f"Skipped: it needs the extra `sam`, and {COCO}.")
