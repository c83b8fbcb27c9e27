import pytest

from goldseed.grading import Miss, Scale
from goldseed.grading.credit import itemised


@pytest.mark.parametrize(
    ("scale", "value", "credit", "met"),
    [
        (Scale(0.8), 0.4, 0.5, False),
        (Scale(0.7, target=0.9, baseline=0.5), 0.4, 0, False),
        (Scale(0.7, target=0.9, baseline=0.5), 0.7, 0.5, True),
        (Scale(0.7, target=0.9, baseline=0.5), 0.95, 1, True),
        (Scale(0.7, all_or_nothing=True), 0.69, 0, False),
        (Scale(0.5).above(0.6), 0.6, 0, True),
        (Scale.at_most(8), 8, 1, True),
        (Scale.under(8), 8, 0, False),
        (Scale(4, target=2, baseline=10, bound="at most"), 4, 0.75, True),
    ],
)
def test_a_scale_passes_at_its_threshold_and_earns_from_baseline_to_target(scale, value, credit, met):
    finding = scale.finding(value, "it")
    assert (finding.credit, finding.met) == (pytest.approx(credit), met)


def test_the_faults_that_cost_credit_are_the_evidence():
    wrong, extra = Miss("missed", "", "a"), Miss("extra", "", "b")
    finding = itemised("found", 4, [wrong], [extra])
    assert (finding.credit, list(finding.misses)) == (0.5, [wrong, extra])


def test_misses_are_worked_out_only_when_read_and_can_be_read_again():
    pending = [Miss("missed", "", "a")]
    finding = Scale().finding(0, "it", (pending.pop() for _ in range(1)))
    assert pending and len(list(finding.misses)) == len(list(finding.misses)) == 1
