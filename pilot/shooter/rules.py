"""A pilot of plain rules: fight the nearest enemy in view, and otherwise fetch what it has seen or explore."""

import math
import random
from typing import ClassVar

from msgspec.structs import replace

from pilot.shooter.confirm import confirm
from pilot.shooter.explorer import Explorer
from pilot.shooter.fighter import Fighter, best_weapon
from pilot.shooter.grid import Grid
from pilot.shooter.types import Action, Observation
from pilot.tank.options import number


class Rules:
    """It acts only on things that are seen: by the map's ray, or by the eye under the confirm-only rule.

    fire_range: the furthest enemy that it fights, in map units.
    standoff: it backs away from an enemy nearer than this, and closes on one twice as far.
    speed: of its walk, in map units a second.
    """

    tunable: ClassVar[dict[str, tuple[float, float]]] = {
        "fire_range": (300.0, 1000.0),
        "standoff": (80.0, 400.0),
        "speed": (150.0, 500.0),
    }

    def __init__(self, seed: int = 0, fire_range: float = 800.0, standoff: float = 200.0, speed: float = 300.0) -> None:
        self._dice = random.Random(seed)
        self._fire_range = number("fire_range", fire_range, 0, 2000)
        self._standoff = number("standoff", standoff, 0, 2000)
        self._speed = number("speed", speed, 50, 600)
        self._life: int | None = None
        self.note: str | None = None

    def act(self, observation: Observation) -> Action | None:
        me = observation.me
        if not me.alive:
            self.note = "dead"
            return None
        if self._life is None:
            self._grid = Grid(observation.level)
        if self._life != observation.life:
            self._life = observation.life
            self._explorer = Explorer(observation, self._grid, self._dice, self._speed)
            self._fighter = Fighter(self._grid, self._dice, self._fire_range, self._standoff)
        things = confirm(observation.things, observation.verdicts)
        self._explorer.notice(observation, things)
        if target := self._fighter.choose(observation, things):
            self._explorer.interrupt()
            by_eye = target.seen and target not in observation.things
            self.note = f"fight {target.kind}" + (", seen by the eye alone" if by_eye else "")
            return self._fighter.act(observation, target)
        action, self.note = self._explorer.act(observation)
        wanted = best_weapon(me, math.inf)
        return replace(action, weapon=wanted) if wanted != me.weapon and me.ready else action
