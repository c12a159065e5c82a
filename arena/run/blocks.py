"""Turns the matches of an A/B run into blocks, and the blocks into a verdict."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from arena.games import find_game
from arena.games.interface import Metric
from arena.run.record import RunRecord
from arena.run.result import MatchResult
from arena.stats import Estimate, Judge, Step, Verdict, secondary_interval

COUNTS = ("shots", "blind_shots", "holds", "holds_on_visible")

Block = tuple[MatchResult, MatchResult]
Measure = Callable[[MatchResult, str], float]
"""A number for one team in one match."""


class Secondary(Struct, frozen=True):
    """Each arm's mean for a match, and A minus B. It had no say in the verdict, and many are looked at."""

    a: float
    b: float
    difference: Estimate


class AbResult(Struct, frozen=True):
    """`estimate` is positive when A is better. `answer` says it all in a sentence."""

    verdict: Verdict
    metric: str
    blocks: int
    estimate: float
    interval: tuple[float, float]
    more_blocks: int | None
    answer: str
    history: tuple[Step, ...]
    secondary: dict[str, Secondary]


def by_metric(metric: Metric) -> Measure:
    """A forfeit is the worst score, and the best for those whom it leaves without an opponent."""

    def measure(match: MatchResult, team: str) -> float:
        if forfeiting := {seat.team for seat in match.by_seat if seat.forfeit}:
            return metric.low if team in forfeiting else metric.high
        return metric.of(match.scores[team])

    return measure


def by_name(name: str) -> Measure:
    """One of the game's scores, or one of `COUNTS`."""

    def measure(match: MatchResult, team: str) -> float:
        seats = [seat for seat in match.by_seat if seat.team == team]
        return float(sum(getattr(seat, name) if name in COUNTS else seat.scores[name] for seat in seats))

    return measure


def arm_mean(block: Block, arm: str, measure: Measure) -> float:
    values = [measure(match, match.tags["arms"][arm]) for match in block if arm in match.tags["arms"]]
    return sum(values) / len(values)


class Blocks:
    """Judges whole blocks in schedule order, so the order in which matches finish cannot matter."""

    def __init__(self, run: RunRecord) -> None:
        assert run.comparison
        self._comparison, self._game = run.comparison, find_game(run.game)
        self._measure = by_metric(self._game.metrics[run.comparison.metric])
        self._judge = Judge(run.comparison.design)
        self._judged: list[Block] = []
        self.stuck = False
        """The next block holds a failed match. Passing over it could favour an arm, so the test stops there."""

    @property
    def decided(self) -> bool:
        return self._judge.verdict != "undecided"

    def catch_up(self, results: Mapping[int, MatchResult]) -> None:
        while not self.decided:
            first, second = (results.get(2 * len(self._judged) + place) for place in (1, 2))
            self.stuck = any(match and match.status == "failed" for match in (first, second))
            if self.stuck or not (first and second):
                return
            self._judged.append(block := (first, second))
            difference = arm_mean(block, "a", self._measure) - arm_mean(block, "b", self._measure)
            # When the arms meet, what one gains the other loses, and the difference would count it twice.
            self._judge.add(difference / len(first.tags["arms"]))

    def result(self) -> AbResult:
        outcome, comparison = self._judge.outcome(), self._comparison
        low, high = outcome.interval
        figures = (
            f"{comparison.metric} {outcome.estimate:+.3f} for A "
            f"({100 * (1 - comparison.design.alpha):g}% interval {low:+.3f} to {high:+.3f}) "
            f"after {outcome.blocks} blocks"
        )
        a, b = f"A ({comparison.a.label})", f"B ({comparison.b.label})"
        answer = {
            "a": f"{a} is better than {b}: {figures}.",
            "b": f"{b} is better than {a}: {figures}.",
            "equal": f"{a} and {b} are equal, to within {comparison.design.margin:g}: {figures}.",
            "undecided": f"Undecided between {a} and {b}: {figures}.",
        }[outcome.verdict]
        if outcome.more_blocks:
            total = outcome.blocks + outcome.more_blocks
            answer += f" About {outcome.more_blocks} more would settle it: run it again with --blocks {total}."
        return AbResult(
            verdict=outcome.verdict,
            metric=comparison.metric,
            blocks=outcome.blocks,
            estimate=outcome.estimate,
            interval=outcome.interval,
            more_blocks=outcome.more_blocks,
            answer=answer,
            history=outcome.history,
            secondary={name: self._secondary(name) for name in (*self._game.scores, *COUNTS) if self._judged},
        )

    def _secondary(self, name: str) -> Secondary:
        a, b = ([arm_mean(block, arm, by_name(name)) for block in self._judged] for arm in "ab")
        differences = [one - other for one, other in zip(a, b, strict=True)]
        interval = secondary_interval(differences, self._comparison.design.alpha)
        return Secondary(sum(a) / len(a), sum(b) / len(b), interval)
