import pytest

from goldseed.gold.errors import CannotGradeError, InputError
from goldseed.gold.state import State
from goldseed.grading import Check, Evidence, Finding, Rubric, Scale
from goldseed.grading.check import NotChecked

FAULTS = {"input": InputError, "ours": CannotGradeError, "unknown": NotChecked}


class Given(Check, frozen=True):
    credit: float = 1.0
    met: bool = True
    fault: str = ""

    def measure(self, evidence):
        if self.fault:
            raise FAULTS[self.fault]("because")
        return Finding(self.credit, self.met, "")


class OfIssues(Given, frozen=True):
    needs = ("issues",)


def graded(*checks, capture=State()):
    grade = Rubric(*checks).grade(Evidence(capture, State(), None))
    return grade.outcome, grade.score


@pytest.mark.parametrize(("work", "score"), [(0, 0), (0.5, 0.5), (1, 1)])
def test_a_guard_earns_in_step_with_the_work(work, score):
    assert graded(Given(work, name="work", weight=60), Given(name="kept", weight=40, guard=True))[1] == score


class Measured(Check, frozen=True):
    def measure(self, evidence):
        return Scale(0.9).finding(0.5, "recall")


def test_a_reason_states_a_threshold_only_if_a_pass_needs_it():
    checks = Measured(name="all", weight=1), Measured(name="small", weight=1, required=False)
    assert [line.reason for line in Rubric(*checks).grade(Evidence(State(), State(), None)).checks] == [
        "recall 0.50; this check needs at least 0.9",
        "recall 0.50; a pass does not need this check",
    ]


def test_a_check_that_is_met_says_why_its_credit_was_held_back():
    checks = Given(0.5, name="field", weight=1), Given(name="count", weight=1, within="field")
    field, count = Rubric(*checks).grade(Evidence(State(), State(), None)).checks
    assert (field.reason, count.credit) == ("", 0.5)
    assert "in proportion to 'field'" in count.reason


def test_a_fail_scores_less_than_one():
    assert graded(Given(name="a", weight=1), Given(0, False, name="b", weight=0)) == ("fail", 0.99)


def test_a_part_that_a_pass_does_not_need_only_costs_its_weight():
    assert graded(Given(name="a", weight=3), Given(0, False, name="b", weight=1, required=False)) == (
        "pass",
        0.75,
    )


def test_what_is_measured_in_a_field_is_scaled_by_its_location():
    assert graded(Given(0.5, name="field", weight=1), Given(name="count", weight=1, within="field"))[1] == 0.5


def test_a_gate_zeroes_the_score_unless_its_evidence_is_missing():
    work = Given(name="work", weight=1)
    assert graded(work, Given(0, False, name="gate", weight=0, gate=True)) == ("fail", 0)
    grade = Rubric(work, Given(fault="unknown", name="gate", weight=0, gate=True)).grade(
        Evidence(State(), None, None)
    )
    assert (grade.outcome, grade.not_checked) == ("pass", ("gate: because",))


def test_a_malformed_answer_fails_but_our_own_fault_is_an_error():
    assert graded(Given(fault="input", name="a", weight=1)) == ("fail", 0)
    assert graded(Given(fault="ours", name="a", weight=1)) == ("error", None)
    assert graded(OfIssues(name="a", weight=1), capture=State(unavailable=("issues",))) == ("error", None)


def test_nan_never_scores():
    assert graded(Given(float("nan"), False, name="a", weight=1)) == ("fail", 0)
