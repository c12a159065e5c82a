"""Evidence that a mean exceeds a candidate value, as the wealth of gamblers who bet that it does.

If the candidate is the true mean, each bet is fair, and by Ville's inequality wealth ever grows k-fold with a chance
of at most 1/k. To bet that the mean is below a candidate, negate both it and the differences.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.stats.design import Design

Floats = NDArray[np.float64]

# Each gambler risks a fixed share of their wealth on every block. The bold ones start with most of the money and end
# clear cases soon; the timid ones find small gaps in long runs.
STAKES = np.array([0.99, 0.6, 0.35, 0.18, 0.08, 0.035, 0.012, 0.004])
PURSES = np.array([0.7, 0.13, 0.07, 0.045, 0.03, 0.015, 0.007, 0.003])


def log_gains(differences: ArrayLike, candidates: ArrayLike, reach: ArrayLike, bound: float) -> Floats:
    """The log of the factor by which a block changes each gambler's wealth. Gamblers are a new last axis.

    A difference of -reach loses the whole stake. If a worse one is possible, gains are capped as well as losses, which
    keeps the bet fair for differences of any size that are symmetric about the candidate.
    """
    payoff = np.subtract(differences, candidates) / np.add(reach, candidates)
    payoff = np.clip(payoff, -1.0, np.where(np.less(reach, bound), 1.0, np.inf))
    gains: Floats = np.log1p(payoff[..., None] * STAKES)
    return gains


def evidence(log_wealth: Floats, design: Design) -> Floats:
    """The gamblers' joint wealth, in logs, less the 2/alpha that rules a candidate out. Positive means ruled out."""
    # By hand, because scipy's logsumexp spends several times as long on its checks as this does on a block.
    richest = log_wealth.max(axis=-1)
    joint: Floats = richest + np.log(np.exp(log_wealth - richest[..., None]) @ PURSES)
    return joint - math.log(2 / design.alpha)
