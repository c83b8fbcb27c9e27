import pytest

from goldseed.grading import Miss, Scale
from goldseed.grading.credit import all_settings, each_setting, exactly, itemised
from goldseed.grading.misses import Setting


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


@pytest.mark.parametrize(
    ("right", "done", "credit"), [(0.4, 0.4, 0.4), (0.3, 0.4, 0.2), (0.2, 0.4, 0), (0, 0, 0)]
)
def test_work_that_was_not_begun_neither_earns_nor_costs(right, done, credit):
    assert Scale(baseline=0.5).credit(right, done) == pytest.approx(credit)


def test_each_thing_earns_for_itself_and_an_extra_cancels_one():
    scale = Scale(0.9, baseline=0.5)
    assert scale.mean_credit([1, 0.7, 0.1]) == pytest.approx(0.5)
    assert scale.mean_credit([1, 1], total=4, against=1) == 0.25
    assert scale.mean_credit([1], against=2) == 0


def test_the_faults_that_cost_credit_are_the_evidence():
    wrong, extra = Miss("missed", "", "a"), Miss("extra", "", "b")
    finding = itemised("found", 4, [wrong], [extra])
    assert (finding.credit, list(finding.misses)) == (0.5, [wrong, extra])


def test_misses_are_worked_out_only_when_read_and_can_be_read_again():
    pending = [Miss("missed", "", "a")]
    finding = Scale().finding(0, "it", (pending.pop() for _ in range(1)))
    assert pending and len(list(finding.misses)) == len(list(finding.misses)) == 1


def test_a_setting_that_was_not_asked_for_cancels_a_right_one():
    wrong, extra = Setting("type", "box", "polygon"), Setting("van", "box")
    finding = each_setting("right", Setting("a", 1, 1), Setting("b", 0.49, 0.5, close=True), wrong, extra)
    assert (finding.credit, finding.met, finding.settings) == (pytest.approx(1 / 3), False, (wrong, extra))
    assert finding.reason == "2 of 3 right, 1 extra: type is box, not polygon; van is extra"


def test_one_wrong_setting_of_a_whole_earns_nothing():
    right, off = Setting("name", "a", "a"), Setting("shared", False, True)
    assert all_settings("fine", right).credit == 1
    finding = all_settings("fine", right, off)
    assert (finding.credit, finding.reason, finding.settings) == (0, "shared is off, not on", (off,))


@pytest.mark.parametrize(
    ("found", "lenient", "credit"),
    [
        ("abcd", False, 1),
        ("abcdd", False, 0.75),
        ("abcx", False, 0.5),
        ("abcx", True, 0.75),
        ("abcxy", True, 0.5),
    ],
)
def test_names_count_once_each(found, lenient, credit):
    assert exactly("names", found, "abcd", lenient=lenient).credit == credit
