"""What a plan makes of a match before it starts: the map, the hour and the teams' colours."""

import random

from msgspec import Struct

from arena.games.bzflag import bzw, maps
from arena.games.bzflag.constants import COLOURS
from arena.plan import MatchPlan, derive_seed
from pilot.tank import World

DAY_SECONDS = 86_400
SKY_CLOCKS = {"day": 72_000, "night": 43_200}


class Stage(Struct, frozen=True):
    """`sky_clock` is the time of day in the engine's sky, in seconds."""

    map_text: str
    world: World
    sky_clock: int
    colours: dict[str, str]


def stage_of(plan: MatchPlan) -> Stage:
    dice = random.Random(derive_seed(plan.seed, "stage"))
    parsed = bzw.parse(plan.settings["map"] or maps.generate(plan.seed))
    sky_clock = SKY_CLOCKS.get(plan.settings["time_of_day"], dice.randrange(DAY_SECONDS))
    if plan.settings["colours"] == "any":
        colours = dict(zip(plan.teams, dice.sample(COLOURS, len(plan.teams)), strict=True))
    else:
        colours = _colours_by_name(plan.teams)
    return Stage(parsed.text, parsed.world, sky_clock, colours)


def _colours_by_name(teams: list[str]) -> dict[str, str]:
    """A team that is named after a colour wears it; the others take the free ones in turn."""
    free = (colour for colour in COLOURS if colour not in teams)
    return {team: team if team in COLOURS else next(free) for team in teams}
