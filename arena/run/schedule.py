"""The plan of each match of a run. Matches count from 1, and a longer run begins with the same ones."""

from arena.plan import MatchPlan, PilotPlan, SeatPlan, derive_seed
from arena.run.record import Comparison, RunRecord

Seating = list[tuple[str, PilotPlan]]


def share_seats(teams: list[str], count: int) -> list[str]:
    """The team of each seat. The first teams take any that are left over."""
    return sorted((teams[seat % len(teams)] for seat in range(count)), key=teams.index)


def block_of(match: int) -> int:
    return (match + 1) // 2


def arms_of(comparison: Comparison, match: int) -> dict[str, str]:
    """The team of each arm that plays in a match of an A/B run.

    Against each other, the arms swap sides within a block. Against an opponent, both take the same side, which
    changes from block to block.
    """
    first, teams = match % 2 == 1, comparison.teams
    if comparison.opponent or len(teams) == 1:
        return {"a" if first else "b": teams[(block_of(match) - 1) % len(teams)]}
    return dict(zip("ab" if first else "ba", teams, strict=False))


def plan_match(run: RunRecord, match: int) -> MatchPlan:
    tags: dict[str, object] = {}
    if comparison := run.comparison:
        seed, seating = derive_seed(run.seed, "block", block_of(match)), _block_seating(comparison, match)
        tags = {"block": block_of(match), "arms": arms_of(comparison, match)}
    else:
        # Samples come from maps that no campaign plays, so a campaign always tests an eye on new ones.
        seed, seating = derive_seed(run.seed, run.kind, match), _campaign_seating(run, match)
    seats = [SeatPlan(team, pilot, derive_seed(seed, seat, pilot.seed)) for seat, (team, pilot) in enumerate(seating)]
    return MatchPlan(
        id=match,
        game=run.game,
        seed=seed,
        ticks=run.ticks,
        look_every=run.look_every,
        verdict_delay=run.verdict_delay,
        seats=seats,
        eyes={key: eye for key, eye in run.eyes.items() if any(seat.pilot.eye == key for seat in seats)},
        settings=run.settings,
        limits=run.limits,
        tags=tags,
        collect=run.kind == "collect",
    )


def _campaign_seating(run: RunRecord, match: int) -> Seating:
    place = (match - 1) % sum(cast.matches for cast in run.casts)
    for cast in run.casts:
        if place < cast.matches:
            break
        place -= cast.matches
    return cast.seats


def _block_seating(comparison: Comparison, match: int) -> Seating:
    pilots = dict.fromkeys(comparison.teams, comparison.opponent) if comparison.opponent else {}
    pilots |= {team: getattr(comparison, arm) for arm, team in arms_of(comparison, match).items()}
    count = comparison.seats[(block_of(match) - 1) % len(comparison.seats)]
    return [(team, pilots[team]) for team in share_seats(comparison.teams, count)]
