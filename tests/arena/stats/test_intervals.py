import math

import pytest
from scipy import stats

from arena.errors import BadInput
from arena.stats import Estimate, mean_interval, secondary_interval
from arena.stats.intervals import MIXTURE_PRECISION, anytime_t_radius

VALUES = [3, 0, 1, 4, 2, 2, 7, 1, 0, 3, 5, 2]


def test_mean_interval_is_students():
    assert mean_interval(VALUES, 0.1).interval == pytest.approx(stats.ttest_1samp(VALUES, 0).confidence_interval(0.9))


def test_a_secondary_interval_pays_for_the_stop():
    (low, high), (fixed_low, fixed_high) = secondary_interval(VALUES).interval, mean_interval(VALUES).interval
    assert low < fixed_low < fixed_high < high


@pytest.mark.parametrize("count", [6, 30, 10_000])
def test_the_anytime_radius_is_where_the_likelihood_ratio_reaches_one_over_alpha(count):
    t = anytime_t_radius(count, 0.05) * math.sqrt(count - 1)
    mixed = stats.t.pdf(t, count - 1, scale=math.sqrt(1 + count / MIXTURE_PRECISION))
    assert mixed / stats.t.pdf(t, count - 1) == pytest.approx(20)


@pytest.mark.parametrize("interval", [mean_interval, secondary_interval])
def test_values_without_spread_claim_no_interval(interval):
    assert interval([2.0]) == Estimate(1, 2.0, None)
    assert interval([0] * 30) == Estimate(30, 0.0, None)


def test_three_blocks_are_too_few_for_a_secondary_interval():
    assert secondary_interval([1, 2, 3]) == Estimate(3, 2.0, None)


@pytest.mark.parametrize("interval", [mean_interval, secondary_interval])
@pytest.mark.parametrize(("values", "cause"), [([], "at least one"), ([1, math.nan], "value 2")])
def test_unusable_values_are_refused(interval, values, cause):
    with pytest.raises(BadInput, match=cause):
        interval(values)
