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
from goldseed.grading.checks.base import ProjectCheck
from goldseed.grading.checks.cvat.base import with_block
from goldseed.grading.credit import each_setting
from goldseed.grading.misses import Setting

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


class GuideWritten(ProjectCheck, frozen=True, kw_only=True):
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
        held = [asset for asset in map(_thumbnail, block_of(project).assets.values()) if asset is not None]
        parts = []
        for heading in self.headings:
            is_written = len(written.get(_plain(heading), "").split()) >= _LEAST_WORDS
            parts.append(
                Setting(f"the heading {heading!r} with its text", "there" if is_written else None, "there")
            )
        for name, content in self.pictures.items():
            wanted = _thumbnail(content)
            is_held = wanted is not None and any(np.abs(own - wanted).mean() <= _LIKENESS for own in held)
            parts.append(Setting(f"the upload of {name}", "there" if is_held else None, "there"))
        return each_setting("parts of the guide are there", *parts)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The text pasted with its pictures left as dead links or, with no pictures, a heading misspelled."""
        if self.pictures:
            return with_block(solved.capture, self.project, assets={})
        guide = self.project_in(solved.capture).guide
        return self.with_project(solved.capture, guide=guide.replace(self.headings[0], self.headings[0][1:]))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        bare = "\n\n".join(f"# {heading}" for heading in self.headings)
        return {"bare headings": self.with_project(solved.start, guide=bare)} if solved.start.projects else {}
