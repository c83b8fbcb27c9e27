"""How many actions a scripted curator needs to bring a MoNuSeg field to F1 0.95, with and without detection.

    python benchmarks/curator.py

The curator knows the gold, works the editor's real tools from top to bottom, and stops at F1 0.95. A click, a
drag and a key each count 1; changing tools and panning count nothing on either side. A missing nucleus gets a
click with the wand and, if that is wrong at IoU 0.5, an undo and a lasso. The wand has whichever
tolerance suits the field best. After detection a wrong proposal gets an Alt-click, and a nucleus with no
outline on its middle gets a click with Review instead and, if that proposal is wrong, a lasso.
"""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from detection import MONUSEG, MPP, f1, fields

from goldseed.authoring import review, tools
from goldseed.authoring.editor import Editor
from goldseed.authoring.session import EditingSession
from goldseed.authoring.tools import Pointer
from goldseed.authoring.tools.base import REACH
from goldseed.gold import InputError
from goldseed.gold import geometry as geo
from goldseed.grading.matching import Criterion, iou, match

TARGET = 0.95
TOLERANCES = (10, 14, 20, 28)


class Curator:
    def __init__(self, image, gold, folder):
        session = EditingSession.open([image.path], Path(folder) / "gold.geojson", MPP)
        self.editor, self.gold, self.actions = Editor(session, np.random.default_rng(0)), gold, 0
        self.wand, self.lasso = tools.Wand(self.editor), tools.Lasso(self.editor)
        self.wand.tolerance = max(TOLERANCES, key=self._wand_hits)

    def _wand_hits(self, tolerance):
        self.wand.tolerance, hits = tolerance, 0
        for nucleus in list(self.gold)[::3]:
            pointer = Pointer(*geo.point_inside(nucleus.geometry))
            hits += iou(self.wand.stamp(pointer, pointer), nucleus.geometry) >= 0.5
        return hits

    def use(self, tool, *places, **keys):
        first, *rest = (Pointer(x, y, **keys) for x, y in places)
        self.actions += 1
        tool.press(first)
        for pointer in rest:
            tool.drag(pointer)
        tool.release([first, *rest][-1])

    def press_key(self, command):
        command()
        self.actions += 1

    def outline(self, nucleus):
        middle = Pointer(*geo.point_inside(nucleus.geometry))
        is_bare = not (review.at(self.editor, middle.point, REACH) or self.editor.shown(middle.point))
        if self.editor.nucleus_at and is_bare:
            self.point_out(nucleus, middle)
        else:
            self.use_wand(nucleus)

    def point_out(self, nucleus, middle):
        with suppress(InputError):
            self.use(tools.ReviewTool(self.editor), middle.xy)
        proposal = review.at(self.editor, middle.point, 0)
        if proposal is None or iou(proposal.geometry, nucleus.geometry) < 0.5:
            self.use(self.lasso, *nucleus.points)

    def use_wand(self, nucleus):
        before = len(self.editor.index)
        self.use(self.wand, geo.point_inside(nucleus.geometry))
        if len(self.editor.index) == before or iou(self.editor.single.geometry, nucleus.geometry) < 0.5:
            self.press_key(self.editor.undo)
            self.use(self.lasso, *nucleus.points)

    def detect(self):
        detect = tools.Detect(self.editor)
        self.press_key(detect.begin)
        self.use(detect, (500, 500))
        self.press_key(detect.finish)
        detect.arrive()

    def work(self):
        return self.editor.index.shapes() + self.editor.proposed.shapes()

    def correct(self):
        """Mend errors until the gold and the proposals that are left reach the target, then accept those."""
        editor, seen = self.editor, set()
        while True:
            work = self.work()
            matching = match(work, self.gold, Criterion(0.5, labels=False))
            reached = 2 * len(matching.pairs.found) / (len(work) + len(self.gold))
            wrong = work.take(matching.extra).where(lambda shape: shape.id in editor.proposed)
            errors = (self.gold.take(matching.missed) + wrong).where(lambda shape: shape.id not in seen)
            if reached >= TARGET or not errors:
                break
            # Matching after each error is slow, so it goes at most half of the remaining way at once.
            batch = max(1, int((TARGET - reached) * len(self.gold) / 2))
            for error in sorted(errors, key=self._turn)[:batch]:
                seen.add(error.id)
                if not error.proposed_by:
                    self.outline(error)
                elif error.id in editor.proposed:
                    self.use(tools.ReviewTool(editor), geo.point_inside(error.geometry), alt=True)
        if len(editor.proposed):
            self.press_key(lambda: review.decide(editor, review.in_view(editor), accept=True))
        assert f1(editor.index.shapes(), self.gold) >= TARGET

    @staticmethod
    def _turn(error):
        """A nucleus is redrawn before the wrong proposals around it are looked at."""
        return error.bounds[3] + 30 * bool(error.proposed_by)


def actions(image, gold, *, detecting):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        curator = Curator(image, gold, folder)
        if detecting:
            curator.detect()
        curator.correct()
        curator.editor.session.close(discard=True)
    return curator.actions


def main():
    print(f"{'field':26}{'nuclei':>7}{'wand':>7}{'detection':>11}{'share':>7}")
    totals = np.zeros(3, int)
    for image, gold in fields(MONUSEG):
        row = len(gold), actions(image, gold, detecting=False), actions(image, gold, detecting=True)
        totals += row
        print(f"{image.path.stem:26}{row[0]:7}{row[1]:7}{row[2]:11}{row[2] / row[1]:7.2f}", flush=True)
    print(f"{'all':26}{totals[0]:7}{totals[1]:7}{totals[2]:11}{totals[2] / totals[1]:7.2f} (at most 0.33)")


if __name__ == "__main__":
    main() if MONUSEG.exists() else print(f"Skipped: there is no {MONUSEG}.")
