"""Turns the matches of an A/B run into blocks, and the blocks into a verdict."""

from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from arena.games import find_game
from arena.games.interface import Metric
from arena.run.record import MOST_MATCHES, RunRecord
from arena.run.result import MatchResult
from arena.stats import Estimate, Judge, Outcome, Step, Verdict, secondary_interval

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
    """`estimate` is positive when A is better. `answer` says it all in words. `forfeits` counts matches by arm."""

    verdict: Verdict
    metric: str
    blocks: int
    estimate: float
    interval: tuple[float, float]
    more_blocks: int | None
    answer: str
    history: tuple[Step, ...]
    secondary: dict[str, Secondary]
    forfeits: dict[str, int]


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


def difference(block: Block, measure: Measure) -> float:
    """A's score minus B's. When the arms meet, what one gains the other loses, so it is halved to count once."""
    return (arm_mean(block, "a", measure) - arm_mean(block, "b", measure)) / len(block[0].tags["arms"])


def forfeits(blocks: Iterable[Block], arm: str) -> int:
    return sum(
        any(seat.forfeit and seat.team == match.tags["arms"].get(arm) for seat in match.by_seat)
        for block in blocks
        for match in block
    )


class Blocks:
    """Judges whole blocks in schedule order, so the order in which matches finish cannot matter."""

    def __init__(self, run: RunRecord) -> None:
        assert run.comparison
        self._comparison, self._game, self._cap = run.comparison, find_game(run.game), run.matches // 2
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
            self._judge.add(difference(block, self._measure))

    def result(self) -> AbResult:
        outcome, metric = self._judge.outcome(), self._comparison.metric
        measures = {name: by_metric(other) for name, other in self._game.metrics.items() if name != metric}
        measures |= {name: by_name(name) for name in (*self._game.scores, *COUNTS)}
        forfeited = {arm: forfeits(self._judged, arm) for arm in "ab"}
        sentences = [self._finding(outcome), *map(_forfeits_in_words, forfeited.items()), self._advice(outcome)]
        return AbResult(
            verdict=outcome.verdict,
            metric=metric,
            blocks=outcome.blocks,
            estimate=outcome.estimate,
            interval=outcome.interval,
            more_blocks=outcome.more_blocks,
            answer=" ".join(filter(None, sentences)),
            history=outcome.history,
            secondary={name: self._secondary(measure) for name, measure in measures.items() if self._judged},
            forfeits=forfeited,
        )

    def _finding(self, outcome: Outcome) -> str:
        comparison, (low, high) = self._comparison, outcome.interval
        a, b = f"A ({comparison.a.label})", f"B ({comparison.b.label})"
        finding = {
            "a": f"{a} is better than {b}",
            "b": f"{b} is better than {a}",
            "equal": f"{a} and {b} are equal, to within {comparison.design.margin:g}",
            "undecided": f"Undecided between {a} and {b}",
        }[outcome.verdict]
        if not outcome.blocks:
            return f"{finding}: no block has been played out."
        return (
            f"{finding}: {comparison.metric} {outcome.estimate:+.3f} for A "
            f"({100 * (1 - comparison.design.alpha):g}% interval {low:+.3f} to {high:+.3f}) "
            f"after {counted(outcome.blocks, 'block', 'blocks')}."
        )

    def _advice(self, outcome: Outcome) -> str:
        if self.decided:
            return ""
        if self.stuck:
            return f"A match of block {outcome.blocks + 1} failed, which stops the test: run it again to replay it."
        if outcome.more_blocks is None:
            return "No number of blocks like these would settle it." if outcome.blocks else ""
        total = outcome.blocks + outcome.more_blocks
        if total <= self._cap:
            return f"About {outcome.more_blocks} more would settle it, which is within its {self._cap}."
        how = f"run it again with --blocks {total}" if 2 * total <= MOST_MATCHES else "that is more than a run can hold"
        return f"About {outcome.more_blocks} more would settle it: {how}."

    def _secondary(self, measure: Measure) -> Secondary:
        a, b = ([arm_mean(block, arm, measure) for block in self._judged] for arm in "ab")
        differences = [one - other for one, other in zip(a, b, strict=True)]
        interval = secondary_interval(differences, self._comparison.design.alpha)
        return Secondary(sum(a) / len(a), sum(b) / len(b), interval)


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def _forfeits_in_words(of_arm: tuple[str, int]) -> str:
    arm, count = of_arm
    return f"{arm.upper()} forfeited {counted(count, 'match', 'matches')}, at the worst score." if count else ""
