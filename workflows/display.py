"""Builds and proofs in a notebook."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from goldseed.fixtures.build import INSTRUCTION
from goldseed.gold import display, notebook
from goldseed.gold.display import Html, gallery, joined, judged, swatch, table, tag
from goldseed.gold.display.figures import Figure, Painter, Pen, window_round
from goldseed.gold.images import open_image
from goldseed.gold.items import Gold
from goldseed.grading.display import meter
from goldseed.grading.key import Key
from goldseed.workflows.building import Built
from goldseed.workflows.preview import markdown_html
from goldseed.workflows.proving import Proof

_MOST_ITEMS = 2
_MOST_FLAWS = 8
_CLOSE_UP = 200
_PENS = {"right": Pen("#35e05c"), "wrong": Pen("#ff3b30", dash="7 4")}


@notebook.html.register(Built)
def built_html(built: Built) -> Html:
    """What the solver is told and given, and the flaws that are planted in it."""
    public, key_path = Path(built.public), Path(built.private, "key.json")
    if not built.public or not key_path.exists():
        return tag("p", f"{built.task} is not built.")
    key = Key.load(key_path)
    heading, _, instruction = (public / INSTRUCTION).read_text("utf-8").partition("\n")
    given = key.start.projects[0].as_gold() if key.start.projects else Gold()
    paths = {item.name: public / item.path for item in given.items if item.path}
    counts = Counter(flaw.type for flaw in key.flaws)
    types = ", ".join(f"{count} {name}" for name, count in counts.items())
    flaws = tag(
        "p", tag("b", f"{len(key.flaws)} flaws: "), types,
        ".\u2003", *(swatch(pen.color, f"{name}\u2003") for name, pen in _PENS.items()),
    )  # fmt: skip
    return joined(
        tag("h4", f"{built.task}: {heading.removeprefix('# ')}"),
        tag("details", tag("summary", "The instruction"), Html(markdown_html(instruction))),
        display.show(given, paths, most=_MOST_ITEMS) if given.items else "",
        joined(flaws, gallery(_flaws(key, given, paths))) if key.flaws else "",
    )


def _flaws(key: Key, given: Gold, paths: dict[str, Path]) -> Iterator[Figure]:
    """The first of each type, close up."""
    painter = Painter(given.labels, _PENS, display.QUALITY)
    stills = {item.name for item in given.items if item.media in ("image", "slide")} & paths.keys()
    firsts = {flaw.type: flaw for flaw in reversed(key.flaws) if flaw.item in stills}
    for name, flaw in sorted(firsts.items())[:_MOST_FLAWS]:
        if bounds := (flaw.right + flaw.wrong).bounds:
            pixels, layers = open_image(paths[flaw.item]), {"right": flaw.right, "wrong": flaw.wrong}
            yield painter.close_up(name, pixels, layers, window_round(bounds, 90, pixels), _CLOSE_UP)


@notebook.html.register(Proof)
def proof_html(proof: Proof) -> Html:
    rows, faults = [], list[Html]()
    for trial in proof.trials:
        sign = judged("✓" if trial.ok else "✗", trial.ok)
        rows.append((sign, trial.name, trial.expected, trial.outcome, meter(trial.score)))
        faults += [tag("li", f"{trial.name}: {reason}") for reason in trial.reasons]
    verdict = judged("proven" if proof.ok else "not proven", proof.ok)
    return joined(
        tag("p", f"{proof.task} on {proof.platform}: ", verdict),
        table(("", "Trial", "Expected", "Outcome", "Score"), rows),
        tag("ul", *faults) if not proof.ok else "",
    )
