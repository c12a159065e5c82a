"""The stopping rule: an interval that is valid after every block, and the verdict that follows from it."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Literal

import msgspec
import numpy as np

from arena.errors import BadInput
from arena.stats.betting import STAKES, Floats, evidence, log_gains
from arena.stats.design import Design

Verdict = Literal["a", "b", "equal", "undecided"]

CANDIDATES_A_SIDE = 96
LONGEST_FORECAST = 1_000_000
ROUNDING_ALLOWANCE = 1e-9


class Step(msgspec.Struct, frozen=True):
    """The mean difference and its interval after so many blocks."""

    blocks: int
    estimate: float
    low: float
    high: float


class Outcome(msgspec.Struct, frozen=True):
    """The test at its first stopping point or, if `undecided`, after the last block. Positive differences favour A.

    `more_blocks` is about how many more would settle an undecided test if they were like those so far. It is None
    after a verdict, before any block, and when a million would not do.
    """

    verdict: Verdict
    blocks: int
    estimate: float
    interval: tuple[float, float]
    history: tuple[Step, ...]
    more_blocks: int | None


class _LowerEnd:
    """Bets against a grid of candidate means, and reads off the highest one that is ruled out as too low.

    Candidates under zero are tested against the full bound, so that no rare large difference can make `equal` wrong.
    Those from zero up, which name a winner, are tested against the design's reach, or the worst loss seen if greater.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self._reach = design.reach
        # Verdicts turn on candidates near zero, so the grid is finest there, and holds zero and the margin exactly.
        spread = np.sinh(np.linspace(0, 5, CANDIDATES_A_SIDE))
        self._upward = design.bound * (spread / spread[-1])
        self._downward = -np.union1d(self._upward[:-1], [design.margin])[::-1]
        self._candidates = np.concatenate([self._downward, self._upward])
        self._log_wealth: Floats = np.zeros((len(self._candidates), len(STAKES)))

    def add(self, difference: float) -> None:
        split, bound = len(self._downward), self._design.bound
        self._log_wealth[:split] += log_gains(difference, self._downward, bound, bound)
        self._log_wealth[split:] += log_gains(difference, self._upward, self._reach, bound)
        self._reach = max(self._reach, -difference)

    def value(self, repeats: float) -> float:
        """The end of the interval, had the blocks so far been seen `repeats` times over."""
        against = evidence(self._log_wealth * repeats, self._design)
        ruled_out = np.flatnonzero(against > 0)
        if not len(ruled_out):
            return -self._design.bound
        # The last candidate is the bound, which no data can rule out as too low, so there is always a next one.
        last = ruled_out[-1]
        share = against[last] / (against[last] - against[last + 1])
        return float(self._candidates[last] + share * (self._candidates[last + 1] - self._candidates[last]))


class Judge:
    """`judge`, one block at a time, at a constant cost for each."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._lower = _LowerEnd(design)
        self._negated_upper = _LowerEnd(design)
        self._total = 0.0
        self._history: list[Step] = []
        self._latest = Step(0, 0.0, -design.bound, design.bound)

    @property
    def verdict(self) -> Verdict:
        return self._verdict_of(self._latest.low, self._latest.high)

    def add(self, difference: float) -> Verdict:
        """Take the next block in schedule order and return the verdict. Blocks after a verdict are ignored."""
        if self.verdict != "undecided":
            return self.verdict
        blocks, bound = self._latest.blocks + 1, self._design.bound
        if not abs(difference) <= bound * (1 + ROUNDING_ALLOWANCE):
            raise BadInput(
                f"block {blocks} has a difference of {difference}, outside the metric's bounds of ±{bound:g}"
            )
        difference = min(max(float(difference), -bound), bound)
        self._lower.add(difference)
        self._negated_upper.add(-difference)
        self._total += difference
        estimate = self._total / blocks
        self._latest = Step(blocks, estimate, *self._interval(estimate))
        self._history.append(self._latest)
        return self.verdict

    def outcome(self) -> Outcome:
        now = self._latest
        return Outcome(self.verdict, now.blocks, now.estimate, (now.low, now.high), tuple(self._history), self._more())

    def _interval(self, estimate: float, repeats: float = 1.0) -> tuple[float, float]:
        # Capped bets could favour the arm that is behind on the mean. Holding the estimate keeps that arm from winning.
        return min(self._lower.value(repeats), estimate), max(-self._negated_upper.value(repeats), estimate)

    def _verdict_of(self, low: float, high: float) -> Verdict:
        if low > 0:
            return "a"
        if high < 0:
            return "b"
        return "equal" if -self._design.margin < low and high < self._design.margin else "undecided"

    def _more(self) -> int | None:
        now = self._latest
        if self.verdict != "undecided" or not now.blocks:
            return None

        def settles(more: int) -> bool:
            return self._verdict_of(*self._interval(now.estimate, 1 + more / now.blocks)) != "undecided"

        more = bisect_left(range(LONGEST_FORECAST + 1), True, lo=1, key=settles)
        return more if more <= LONGEST_FORECAST else None


def judge(differences: Iterable[float], design: Design) -> Outcome:
    """Test per-block differences (arm A minus arm B, in schedule order) one by one, up to the first verdict."""
    test = Judge(design)
    for difference in differences:
        if test.add(difference) != "undecided":
            break
    return test.outcome()
