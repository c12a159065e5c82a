"""Who won a campaign, and how sure that is."""

from collections import defaultdict
from typing import NamedTuple

from arena.games import find_game
from arena.run.blocks import by_metric, by_name
from arena.run.outcome import Run
from arena.run.result import MatchResult
from arena.stats import Estimate, mean_interval

MOST_LINEUPS = 12


class Side(NamedTuple):
    """A team with its pilots. `values` holds the game's first metric for each match of the line-up."""

    team: str
    pilots: str
    values: list[float]
    metric: Estimate
    scores: dict[str, Estimate]

    @property
    def name(self) -> str:
        return f"{self.team} ({self.pilots})"


class Answer(NamedTuple):
    claim: str
    grounds: str


class Lineup(NamedTuple):
    """The matches in which the same pilots met, with the best side first."""

    matches: list[MatchResult]
    sides: list[Side]
    metric: str

    def answer(self) -> Answer:
        count, (first, *others) = len(self.matches), self.sides
        matches = f"{count:,} match{'es' * (count != 1)}"
        if not others:
            scores = " and ".join(f"{each.mean:,.1f} {name}" for name, each in list(first.scores.items())[:2])
            grounds = f"Over {matches}, its mean {self.metric} is {with_interval(first.metric)}."
            return Answer(f"{first.pilots} averaged {scores} a match", grounds)
        second = others[0]
        leads = [mine - theirs for mine, theirs in zip(first.values, second.values, strict=True)]
        lead, won, lost = mean_interval(leads), sum(gap > 0 for gap in leads), sum(gap < 0 for gap in leads)
        if lead.interval and lead.interval[0] > 0:
            claim = f"Team {first.name} beat {second.name}"
        elif lead.mean > 0:
            claim = f"No clear winner: {first.name} leads {second.name}, but that may be chance"
        else:
            claim = f"No winner: {first.name} and {second.name} are level"
        grounds = (
            f"In {matches}, {first.team} won {won:,}, drew {count - won - lost:,} and lost {lost:,}. "
            f"Its lead in {self.metric} is {with_interval(lead)}."
        )
        return Answer(claim, grounds)


def with_interval(estimate: Estimate) -> str:
    if estimate.interval is None:
        return f"{estimate.mean:.2f}, from matches too few or too alike to give an interval"
    return f"{estimate.mean:.2f} (95% interval {estimate.interval[0]:.2f} to {estimate.interval[1]:.2f})"


def lineups_of(run: Run) -> list[Lineup]:
    """The most played first. Failed matches have no figures, and are in none."""
    game = find_game(run.record.game)
    name, metric = next(iter(game.metrics.items()))
    grouped: dict[tuple[tuple[str, str], ...], list[MatchResult]] = defaultdict(list)
    for match in run.matches:
        if match.scores:
            grouped[tuple(sorted((team, match.pilots_of(team)) for team in match.scores))].append(match)
    lineups = []
    for matches in sorted(grouped.values(), key=len, reverse=True)[:MOST_LINEUPS]:
        sides = []
        for team in matches[0].scores:
            values = [by_metric(metric)(match, team) for match in matches]
            scores = {score: mean_interval([by_name(score)(match, team) for match in matches]) for score in game.scores}
            sides.append(Side(team, matches[0].pilots_of(team), values, mean_interval(values), scores))
        lineups.append(Lineup(matches, sorted(sides, key=lambda side: -side.metric.mean), name))
    return lineups


def answer_of(run: Run, lineups: list[Lineup]) -> Answer:
    if run.ab:
        claim, colon, grounds = run.ab.answer.partition(f": {run.ab.metric} ")
        return Answer(claim.removesuffix("."), colon.removeprefix(": ") + grounds)
    if not lineups:
        return Answer("No match has been played out", "")
    claim, grounds = lineups[0].answer()
    others = " Other line-ups follow." * (len(lineups) > 1)
    return Answer(claim, grounds + others + " The run is not complete." * (not run.complete))
