"""Checks of a project's annotation guide."""

from __future__ import annotations

import io
import itertools
import re

import numpy as np
from PIL import Image

from goldseed.gold.errors import InputError
from goldseed.gold.formats.cvat.fit_to_platform import block_of
from goldseed.gold.geometry import Floats
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.cvat.base import CvatProjectCheck
from goldseed.grading.credit import itemised

_WORDS = ("text", "code_inline", "softbreak")
_LEAST_WORDS = 3
_THUMBNAIL = (64, 48)
_LIKENESS = 6.0
"""The most by which two copies of one picture differ in their thumbnails: a mean, in levels of 255."""
_MOST_PIXELS = 25_000_000


def sections(markdown: str) -> dict[str, str]:
    r"""Each heading, of any level, with the prose under it.

    >>> sections("# *Cars*\nBox them.\n\n![one](car.png)\n\nBuses\n-----")
    {'Cars': 'Box them.', 'Buses': ''}
    """
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("js-default").parse(markdown)
    found: dict[str, list[str]] = {}
    prose: list[str] = []
    for before, token in itertools.pairwise(tokens):
        parts = [child.content or " " for child in token.children or () if child.type in _WORDS]
        if before.type == "heading_open":
            prose = found.setdefault("".join(parts).strip(), [])
        else:
            prose += parts
    return {heading: " ".join(" ".join(parts).split()) for heading, parts in found.items()}


def _plain(heading: str) -> str:
    """Without its number, punctuation and capitals."""
    return " ".join(re.findall(r"\w+", re.sub(r"^[\d.)\s]+", "", heading).casefold()))


def _thumbnail(content: bytes) -> Floats | None:
    """None for an asset that is no picture, such as a PDF."""
    try:
        with Image.open(io.BytesIO(content)) as image:
            if image.width * image.height > _MOST_PIXELS:
                return None
            return np.asarray(image.convert("RGB").resize(_THUMBNAIL, Image.Resampling.BOX), dtype=float)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


class GuideWritten(CvatProjectCheck, frozen=True, kw_only=True):
    """The project's guide has each heading with some words under it, and each picture as an asset.

    Pictures are known by their look, since a pasted one is renamed and may be encoded again.
    """

    headings: tuple[str, ...]
    pictures: dict[str, bytes] = {}
    """By the name that the solver has for each."""

    def measure(self, evidence: Evidence) -> Finding:
        project = self.project_in(evidence.capture)
        if not project.guide.strip():
            raise InputError(f"project {project.name!r} has no annotation guide")
        written = {_plain(heading): prose for heading, prose in sections(project.guide).items()}
        lacking = [fault for heading in self.headings if (fault := _section_fault(heading, written))]
        held = [asset for asset in map(_thumbnail, block_of(project).assets.values()) if asset is not None]
        for name, wanted in ((name, _thumbnail(content)) for name, content in self.pictures.items()):
            if not any(
                np.abs(picture - wanted).mean() <= _LIKENESS for picture in held if wanted is not None
            ):
                lacking.append(f"{name} was not uploaded into the guide")
        what = "sections and pictures" if self.pictures else "sections"
        return itemised(f"{what} are there", len(self.headings) + len(self.pictures), lacking)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The text pasted with its pictures left as dead links or, with no pictures, a heading misspelled."""
        if self.pictures:
            return self.with_block(solved.capture, assets={})
        guide = self.project_in(solved.capture).guide
        return self.with_project(solved.capture, guide=guide.replace(self.headings[0], self.headings[0][1:]))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        bare = "\n\n".join(f"# {heading}" for heading in self.headings)
        return {"bare headings": self.with_project(solved.start, guide=bare)} if solved.start.projects else {}


def _section_fault(heading: str, written: dict[str, str]) -> str | None:
    if _plain(heading) not in written:
        return f"there is no heading {heading!r}"
    return (
        f"nothing is said under {heading!r}" if len(written[_plain(heading)].split()) < _LEAST_WORDS else None
    )
