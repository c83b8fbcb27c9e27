"""Matching, metrics, checks and rubrics. Grading is a pure function of a capture and a key."""

from goldseed.grading import display as display  # it registers how a grade looks in a notebook
from goldseed.grading.check import Check, Evidence, Finding
from goldseed.grading.checks.shapes import Drawn, Kept, Mended
from goldseed.grading.credit import Scale
from goldseed.grading.key import Flaw
from goldseed.grading.matching import Criterion, match
from goldseed.grading.misses import Miss, Setting
from goldseed.grading.rubric import Grade, Rubric

__all__ = [
    "Check",
    "Criterion",
    "Drawn",
    "Evidence",
    "Finding",
    "Flaw",
    "Grade",
    "Kept",
    "Mended",
    "Miss",
    "Rubric",
    "Scale",
    "Setting",
    "match",
]
