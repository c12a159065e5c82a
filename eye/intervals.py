"""95% intervals for a grade's rates."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

Interval = tuple[float, float]

RESAMPLES = 2000


def exact_interval(hits: int, count: int) -> Interval:
    """Clopper-Pearson, which treats claims as independent."""
    low = betaincinv(hits, count - hits + 1, 0.025) if hits else 0.0
    high = betaincinv(hits + 1, count - hits, 0.975) if hits < count else 1.0
    return float(low), float(high)


def resampled_interval(groups: Sequence[tuple[int, int]]) -> Interval | None:
    """A bootstrap over whole groups, each given as hits and count.

    None where it would claim a certainty that it lacks: with one group, or with no hits or no misses at all.
    """
    counts = np.array([group for group in groups if group[1]]).reshape(-1, 2)
    if len(counts) < 2 or counts[:, 0].sum() in (0, counts[:, 1].sum()):
        return None
    dice = np.random.default_rng(0)
    totals = np.array([counts[dice.integers(len(counts), size=len(counts))].sum(axis=0) for _ in range(RESAMPLES)])
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    return float(low), float(high)
