import pytest

from eye import Claim, Verdict
from eye.gate import Tally, sight
from eye.intervals import exact_interval, resampled_interval

PLAIN, FLAGGED = Claim(1, "tank", 50, 0), Claim(1, "tank", 5, 0, flags=("point_blank",))


@pytest.mark.parametrize(
    ("visible", "glow", "label"),
    [(0.5, 0, "visible"), (0.49, 0, "partial"), (0.05, 0, "hidden"), (1, 0.6, "partial"), (1, 0.96, "hidden")],
)
def test_a_label_counts_depth_and_glow(visible, glow, label):
    assert sight(visible, glow) == label


def test_abstaining_buys_no_recall_and_only_flags_leave_the_count():
    tally = Tally()
    tally.add(PLAIN, "visible", Verdict(1, "seen"))
    tally.add(PLAIN, "visible", Verdict(1, "cannot_judge", "glare"))
    tally.add(FLAGGED, "visible", Verdict(1, "cannot_judge"))
    tally.add(FLAGGED, "visible", Verdict(1, "seen"))
    tally.add(PLAIN, "partial", Verdict(1, "seen"))
    assert (tally.recall, tally.strict_recall, tally.false_rate) == (0.5, 0.25, None)


def test_a_flagged_hidden_claim_can_only_count_against_the_eye():
    tally = Tally()
    tally.add(FLAGGED, "hidden", Verdict(1, "cannot_judge"))
    assert tally == Tally()
    tally.add(FLAGGED, "hidden", Verdict(1, "seen"))
    assert tally.false_rate == 1


@pytest.mark.parametrize(
    ("tally", "complaint"),
    [
        (Tally(1000, 979, 0, 1000, 0), "recall 0.9790"),
        (Tally(1000, 1000, 0, 1000, 6), "0.600% of hidden"),
        (Tally(1000, 999, 1, 1000, 0), "999 visible claims"),
        (Tally(1000, 1000, 0, 999, 0), "999 hidden claims"),
    ],
)
def test_the_gate_names_what_falls_short(tally, complaint):
    assert not tally.passed
    assert complaint in tally.summary


def test_the_gate_is_passed_at_its_very_limits():
    assert (Tally(400, 380, 0, 500, 5) + Tally(600, 600, 0, 500, 0)).passed


def test_exact_intervals_match_their_closed_forms():
    assert exact_interval(0, 100) == pytest.approx((0, 1 - 0.025 ** (1 / 100)))
    assert exact_interval(100, 100) == pytest.approx((0.025 ** (1 / 100), 1))
    assert exact_interval(5, 10) == pytest.approx((0.1871, 0.8129), abs=1e-4)


def test_errors_that_bunch_in_one_group_widen_the_interval():
    low, high = resampled_interval([(50, 100)] + [(100, 100)] * 9)
    assert low < exact_interval(950, 1000)[0] - 0.05
    assert high == 1
    assert resampled_interval([(0, 100)] * 10) is None
