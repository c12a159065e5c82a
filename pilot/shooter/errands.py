"""What is worth a walk: pickups and doors that have been seen, and switches. A prize is in units of walking."""

import math
from typing import NamedTuple

from pilot.shooter.grid import cell_at
from pilot.shooter.level import Level, Line
from pilot.shooter.types import Player, Thing

SURE_RANGE = 200.0
"""A pickup this near that is not on the radar has gone."""
BEFORE_SWITCH = 30.0
SWITCH_PRIZE, DOOR_PRIZE = 150.0, 200.0
SWITCH_RANGE = 500.0


class Errand(NamedTuple):
    """A place to go to, and perhaps a line to press there."""

    x: float
    y: float
    prize: float
    press: Line | None = None


def prize_for(thing: Thing, me: Player) -> float:
    match thing.role:
        case "weapon" | "key":
            return 700.0
        case "health":
            return 8.0 * (100 - me.health) if me.health < 90 else 0.0
        case "ammo":
            return 500.0 if me.weapons.get(me.weapon, 0) < 15 or me.weapon == 1 else 200.0
        case "armour":
            return 300.0 if me.armour < 100 else 0.0
        case "door":
            return DOOR_PRIZE
        case _:
            return 250.0


class Errands:
    def __init__(self, level: Level) -> None:
        self._things: dict[int, Thing] = {}
        self._switches = [_before(line) for line in level.lines if line.use == "switch"]
        self._done: set[tuple[float, float]] = set()

    def notice(self, things: list[Thing], me: Player) -> bool:
        """Returns whether there is anything new to go for."""
        listed = {thing.id for thing in things}
        self._things = {
            id: thing
            for id, thing in self._things.items()
            if id in listed or me.distance_to(thing.x, thing.y) > SURE_RANGE
        }
        new = [thing for thing in things if thing.seen and thing.role != "enemy" and thing.id not in self._things]
        self._things.update((thing.id, thing) for thing in new)
        return any(prize_for(thing, me) and (thing.x, thing.y) not in self._done for thing in new)

    def by_cell(self, me: Player) -> dict[int, Errand]:
        errands = [Errand(thing.x, thing.y, prize_for(thing, me)) for thing in self._things.values()]
        errands += [one for one in self._switches if me.distance_to(one.x, one.y) < SWITCH_RANGE]
        return {
            cell_at(one.x, one.y): one
            for one in errands
            if one.prize and (one.x, one.y) not in self._done and me.distance_to(one.x, one.y) < 2 * SWITCH_RANGE
        }

    def finish(self, errand: Errand) -> None:
        self._done.add((errand.x, errand.y))


def _before(line: Line) -> Errand:
    dx, dy = line.x2 - line.x1, line.y2 - line.y1
    out = BEFORE_SWITCH / (math.hypot(dx, dy) or 1.0)
    return Errand((line.x1 + line.x2) / 2 + dy * out, (line.y1 + line.y2) / 2 - dx * out, SWITCH_PRIZE, line)
