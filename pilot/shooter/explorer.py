"""Walks to the best errand or the nearest new ground, pressing doors and lifts, and working loose when stuck."""

import math
import random

from msgspec.structs import replace

from pilot.shooter.errands import Errand, Errands
from pilot.shooter.grid import CELL, ROW, SHUT, Grid, cell_at, centre_of
from pilot.shooter.level import Line
from pilot.shooter.physics import USE_RANGE
from pilot.shooter.steering import steer, walk_to
from pilot.shooter.types import Action, Observation, Player, Thing

PATCH = 6
"""Ground is new or known in squares of this many cells a side."""
LOOK_AHEAD = 5
STRAYED = 3 * CELL
ARRIVED = 20.0
STUCK_SECONDS, SHAKE_SECONDS = 1.0, 0.4
PRESS_SECONDS = 2.0
"""A second press would shut a door that is still opening."""
WAIT_SECONDS = {"door": 3.0, "lift": 7.0}
RETHINK_SECONDS = 0.5


def _patch_of(cell: int) -> tuple[int, int]:
    return cell // ROW // PATCH, cell % ROW // PATCH


class Explorer:
    """It knows one life on one level."""

    def __init__(self, observation: Observation, grid: Grid, dice: random.Random, speed: float) -> None:
        self._grid, self._dice, self._speed = grid, dice, speed
        self._errands, self._known = Errands(observation.level), set[tuple[int, int]]()
        self._route: list[int] = []
        self._errand: Errand | None = None
        self._news = False
        self._progressed = self._planned = self._pressed = self._shaking_until = -math.inf
        self._shake_heading, self._height, self._patience = 0.0, observation.me.z, STUCK_SECONDS
        grid.barred.clear()

    def notice(self, observation: Observation, things: list[Thing]) -> None:
        me = observation.me
        self._known.add(_patch_of(cell_at(me.x, me.y)))
        self._news |= self._errands.notice(things, me)

    def interrupt(self) -> None:
        self._route = []

    def act(self, observation: Observation) -> tuple[Action, str]:
        """The action, and a word for what it is."""
        now, me = observation.time, observation.me
        if now < self._shaking_until:
            return steer(observation, 0.0, self._shake_heading, self._speed), "get loose"
        self._advance(observation)
        if self._route and now - self._progressed > self._patience:
            self._give_up()
            return self._shake(observation)
        if not self._route or (self._news and now - self._planned >= RETHINK_SECONDS):
            self._plan(observation)
        if not self._route:
            return self._shake(observation)
        self._patience = STUCK_SECONDS
        if len(self._route) == 1:
            return self._arrive(observation), "arrive"
        for here, there in zip(self._route[:2], self._route[1:3], strict=False):
            passage = self._grid.passage(here, there, observation.heights, me.keys)
            if passage.press:
                self._patience = WAIT_SECONDS[passage.press.use]
                return self._press(observation, passage.press), passage.press.use
            if passage == SHUT and now - self._pressed < WAIT_SECONDS["lift"]:
                self._patience = WAIT_SECONDS["lift"]
                return walk_to(observation, *centre_of(here), self._speed / 3), "wait"
        return self._follow(observation), "fetch" if self._errand else "explore"

    def _advance(self, observation: Observation) -> None:
        """Drop the cells that lie behind. Riding a lift counts as progress too."""
        me = observation.me
        gaps = [me.distance_to(*centre_of(cell)) for cell in self._route[: LOOK_AHEAD + 2]]
        nearest = min(gaps, default=math.inf)
        passed = gaps.index(nearest) if nearest < STRAYED else len(self._route)
        if passed or me.z != self._height:
            self._route, self._progressed, self._height = self._route[passed:], observation.time, me.z

    def _plan(self, observation: Observation) -> None:
        me = observation.me
        errands = self._errands.by_cell(me)
        prizes = {cell: errand.prize for cell, errand in errands.items()}
        self._route = self._grid.route(
            cell_at(me.x, me.y), prizes, lambda cell: _patch_of(cell) not in self._known, observation.heights, me.keys
        )
        self._errand = errands.get(self._route[-1]) if self._route else None
        self._news, self._planned, self._progressed = False, observation.time, observation.time
        if not self._route:
            self._known.clear()
            self._grid.barred.clear()

    def _follow(self, observation: Observation) -> Action:
        me = observation.me
        for cell in self._route[LOOK_AHEAD:1:-1]:
            if self._grid.open_between((me.x, me.y), centre_of(cell), observation.heights):
                return walk_to(observation, *centre_of(cell), self._speed)
        x, y = centre_of(self._route[1])
        ahead = centre_of(self._route[: LOOK_AHEAD + 1][-1])
        return steer(observation, me.turn_to(*ahead), math.atan2(y - me.y, x - me.x), self._speed * 0.6)

    def _arrive(self, observation: Observation) -> Action:
        errand = self._errand
        if errand is None:
            self._known.add(_patch_of(self._route[0]))
            self._plan(observation)
            return self._follow(observation) if len(self._route) > 1 else steer(observation, 0.0)
        if errand.press:
            self._pressed = -math.inf
            action = self._press(observation, errand.press)
        else:
            action = walk_to(observation, errand.x, errand.y, self._speed)
        if action.use if errand.press else observation.me.distance_to(errand.x, errand.y) < ARRIVED:
            self._give_up()
        return action

    def _press(self, observation: Observation, line: Line) -> Action:
        me = observation.me
        x, y = _nearest_on(line, me)
        action = walk_to(observation, x, y, self._speed / 2)
        in_place = me.distance_to(x, y) < USE_RANGE - 12 and abs(me.turn_to(x, y)) < 0.35
        if in_place and observation.time - self._pressed >= PRESS_SECONDS:
            self._pressed = observation.time
            return replace(action, use=True)
        return action

    def _give_up(self) -> None:
        if len(self._route) > 1:
            self._grid.bar(*self._route[:2])
        if len(self._route) <= 3:
            self._known.add(_patch_of(self._route[-1]))
            if self._errand:
                self._errands.finish(self._errand)
        self._route = []

    def _shake(self, observation: Observation) -> tuple[Action, str]:
        self._shaking_until = observation.time + SHAKE_SECONDS
        self._shake_heading = observation.me.heading + math.pi + self._dice.uniform(-2, 2)
        return steer(observation, 0.0, self._shake_heading, self._speed), "get loose"


def _nearest_on(line: Line, me: Player) -> tuple[float, float]:
    dx, dy = line.x2 - line.x1, line.y2 - line.y1
    share = ((me.x - line.x1) * dx + (me.y - line.y1) * dy) / (dx * dx + dy * dy or 1.0)
    share = min(max(share, 0.2), 0.8)
    return line.x1 + share * dx, line.y1 + share * dy
