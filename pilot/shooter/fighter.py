"""Chooses a target and a weapon, and fights while stepping from side to side."""

import math
import random

from msgspec.structs import replace

from pilot.shooter.grid import Grid
from pilot.shooter.physics import BFG, CHAINGUN, FIST, MISSILE_SPEEDS, PISTOL, PLASMA, ROCKETS, ROUNDS_A_SHOT, SHOTGUN
from pilot.shooter.steering import steer
from pilot.shooter.types import Action, Observation, Player, Thing

PREFERENCE = (PLASMA, CHAINGUN, SHOTGUN, ROCKETS, BFG, PISTOL)
FIST_RANGE, FIST_CHARGE, SPLASH_RANGE = 70.0, 200.0, 170.0
PATIENCE_SECONDS, IGNORE_SECONDS = 3.0, 10.0
"""A target that takes no damage for the first is left alone for the second."""
MEMORY_SECONDS = 0.6
"""The gun stays on a target this long after it was last seen."""
PER_RADIAN, IF_CURRENT = 150.0, -120.0
"""In choosing a target, each counts as so many units of distance."""
SIDESTEP_SPEED, SIDESTEP_ROOM = 200.0, 64.0


def best_weapon(me: Player, distance: float) -> int:
    loaded = [slot for slot in PREFERENCE if me.weapons.get(slot, 0) >= ROUNDS_A_SHOT.get(slot, 1)]
    safe = [slot for slot in loaded if slot != ROCKETS or distance > SPLASH_RANGE]
    return (safe or loaded or [FIST])[0]


class Fighter:
    def __init__(self, grid: Grid, dice: random.Random, fire_range: float, standoff: float) -> None:
        self._grid, self._dice, self._fire_range, self._standoff = grid, dice, fire_range, standoff
        self._target: int | None = None
        self._ignored: dict[int, float] = {}
        self._damage, self._side = 0, dice.choice((-1, 1))
        self._wasted: dict[int, float] = {}
        self._seen_at = 0.0

    def choose(self, observation: Observation, things: list[Thing]) -> Thing | None:
        now, me = observation.time, observation.me
        if me.damage_dealt > self._damage:
            self._damage, self._wasted = me.damage_dealt, {}
        if (last := self._target) is not None:
            self._wasted[last] = self._wasted.get(last, 0.0) + observation.interval
            if self._wasted[last] > PATIENCE_SECONDS:
                self._ignored[last], self._wasted[last] = now + IGNORE_SECONDS, 0.0
        reach = FIST_CHARGE if best_weapon(me, math.inf) == FIST else self._fire_range
        costs = {
            thing: distance + PER_RADIAN * abs(me.turn_to(thing.x, thing.y)) + IF_CURRENT * (thing.id == self._target)
            for thing in things
            if thing.role == "enemy"
            and (thing.seen or (thing.id == self._target and now - self._seen_at < MEMORY_SECONDS))
            and (distance := me.distance_to(thing.x, thing.y)) <= reach
            and (self._ignored.get(thing.id, 0.0) <= now or distance < FIST_RANGE)
        }
        target = min(costs, key=lambda thing: (not thing.seen, costs[thing]), default=None)
        if target and target.seen:
            self._seen_at = now
        self._target = target.id if target else None
        return target

    def act(self, observation: Observation, target: Thing) -> Action:
        me, interval = observation.me, observation.interval
        distance = me.distance_to(target.x, target.y)
        lead = interval + 0.6 * distance / MISSILE_SPEEDS.get(me.weapon, math.inf)
        turn = me.turn_to(
            target.x + target.vx * lead - me.vx * interval, target.y + target.vy * lead - me.vy * interval
        )
        action = steer(observation, turn, *self._footwork(observation, target, distance))
        # Most of the turn is made by the time that the shot leaves.
        on_target = abs(turn) < 0.03 + 3 * math.atan2(target.radius, distance) and abs(action.turn) < 1
        in_range = {FIST: distance < FIST_RANGE + target.radius, ROCKETS: distance > SPLASH_RANGE}.get(me.weapon, True)
        wanted = best_weapon(me, distance)
        return replace(
            action,
            fire=target.seen and on_target and in_range,
            weapon=wanted if wanted != me.weapon and me.ready else None,
            target=target.id,
        )

    def _footwork(self, observation: Observation, target: Thing, distance: float) -> tuple[float, float]:
        me = observation.me
        toward = math.atan2(target.y - me.y, target.x - me.x)
        if me.weapon == FIST:
            return toward, SIDESTEP_SPEED
        if self._dice.random() < observation.interval / 1.5:
            self._side = -self._side
        angle = 2.4 if distance < self._standoff else 0.6 if distance > 2 * self._standoff else math.pi / 2
        for side in (self._side, -self._side):
            direction = toward + side * angle
            end = me.x + SIDESTEP_ROOM * math.cos(direction), me.y + SIDESTEP_ROOM * math.sin(direction)
            if self._grid.open_between((me.x, me.y), end, observation.heights):
                self._side = side
                return direction, SIDESTEP_SPEED
        return toward, 0.0
