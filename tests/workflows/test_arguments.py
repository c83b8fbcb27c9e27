"""What a Python caller may pass, and what is refused."""

import inspect
import re
from pathlib import Path

import pytest

from goldseed import workflows
from goldseed.gold import InputError
from tests.cli.conftest import seed
from tests.material import write_material

__all__ = ["seed"]


def test_a_path_may_be_text_and_one_may_stand_for_several(seed):
    write_material(Path("data"), images=1)
    assert workflows.new_task("mine", "data/images", "data/gold", kind="draw", platform="files").images == 1
    workflows.push("mine", "files", state="solved", unproven=True)
    assert workflows.grade("mine", capture=workflows.grade("mine").capture).score == 1
    assert [graded.score for graded in workflows.grade_captures("out")] == [1]
    workflows.convert("data/gold", "gold.json", "coco", images="data/images")
    assert workflows.inspect("gold.json", images="data/images").format == "coco"


def test_a_misspelled_choice_is_refused(seed):
    with pytest.raises(InputError, match=r"unknown state 'solve'.* start, solved"):
        workflows.push("qa-T02", "label-studio", state="solve")
    with pytest.raises(InputError, match=r"unknown lock 'updat'.* check, update"):
        workflows.build("qa-T02", lock="updat")


def test_every_function_that_takes_a_path_or_a_choice_checks_it():
    for function in filter(inspect.isfunction, (getattr(workflows, name) for name in workflows.__all__)):
        hints = [parameter.annotation for parameter in inspect.signature(function).parameters.values()]
        if re.search(r"\b(Path|Literal)\b", str(hints)):
            assert "checked_arguments" in inspect.getsource(function), function.__name__
