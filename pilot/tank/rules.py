"""A pilot of plain rules: close in, shoot from where a dodge is hard, and stand side-on while the gun reloads."""

import math
import random
from typing import ClassVar

from pilot.tank.dodging import dodge, threats
from pilot.tank.driving import Controls, Driver, turn_share
from pilot.tank.ground import Ground
from pilot.tank.gunnery import Aim, aim_at, miss_distance
from pilot.tank.options import number
from pilot.tank.physics import HEIGHT, HIT_RADIUS, MUZZLE_HEIGHT, SHOT_RANGE, TURN_RATE
from pilot.tank.types import Action, Observation, Tank

AIM_TOLERANCE = 2.8
ENGAGING_MARGIN = 70.0
"""Metres outside firing range at which steering passes from the route to the gun."""
SETTLING_SECONDS = 0.3
"""The gun is back on its target this long before it is loaded."""
UNARMED_SECONDS = 1.0
"""A tank that needs longer than this to reload is harmless for now."""
UNARMED_RANGE_SHARE = 0.75
"""A harmless target can be let come nearer, for a surer shot."""
PATIENCE = 6.0
"""Seconds with a loaded gun and a target in range, after which the pilot tries from somewhere else."""

# In choosing a target, each of these counts as so many metres of distance.
PER_RADIAN, PER_RELOAD_SECOND, IF_HIDDEN, IF_CUT_OFF, IF_CURRENT = 60.0, 10.0, 40.0, 1000.0, -25.0
CUT_OFF_SECONDS = 6.0


class Rules:
    """Distances are in metres.

    fire_range: the furthest target that is shot at.
    standoff: the distance that it keeps from its target.
    lead: 1 aims where the target's course takes it, and 0 at the middle of where it could get to.
    side_on: how many degrees it turns off the target while reloading.
    dodge_margin: by how much it wants a shot to miss it.
    """

    tunable: ClassVar[dict[str, tuple[float, float]]] = {
        "fire_range": (50.0, 200.0),
        "standoff": (20.0, 150.0),
        "lead": (0.0, 1.0),
        "side_on": (0.0, 90.0),
        "dodge_margin": (0.0, 6.0),
    }

    def __init__(
        self,
        seed: int = 0,
        fire_range: float = 90.0,
        standoff: float = 80.0,
        lead: float = 0.2,
        side_on: float = 57.0,
        dodge_margin: float = 2.0,
    ) -> None:
        self._dice = random.Random(seed)
        self._fire_range = number("fire_range", fire_range, 0, SHOT_RANGE)
        self._standoff = number("standoff", standoff, 0, SHOT_RANGE) * self._dice.uniform(0.95, 1.05)
        self._lead = number("lead", lead, 0, 1)
        self._side_on = math.radians(number("side_on", side_on, 0, 90))
        self._dodge_margin = number("dodge_margin", dodge_margin, 0, 50)
        self._grounds: dict[int, Ground] = {}
        self._driver: Driver | None = None
        self._target: int | None = None
        self._cut_off_until: dict[int, float] = {}
        self._waited = 0.0

    def act(self, observation: Observation) -> Action | None:
        me = observation.me
        if not me.alive:
            self._driver = self._target = None
            return None
        driver = self._driver_for(observation)
        enemies = observation.enemies
        exposed = [tank for tank in enemies if me.distance_to(tank) < SHOT_RANGE and self.exposed(observation, tank)]
        target = min(enemies, key=lambda tank: self._effort(observation, tank, tank in exposed), default=None)
        self._target = target.id if target else None
        if target is None:
            controls = driver.towards(observation, (0.0, 0.0)) or driver.wander(observation)
        else:
            controls = self._manoeuvre(observation, driver, target, target in exposed)
        controls = driver.unjammed(observation, controls)
        if incoming := threats(observation):
            controls = dodge(me, driver.ground, incoming, controls, self._dodge_margin)
        victim = self._victim(observation, driver.ground, exposed) if me.reload <= 0 else None
        return Action(*controls, fire=victim is not None, target=victim.id if victim else self._target)

    def exposed(self, seen: Observation, tank: Tank) -> bool:
        """Whether the pilot takes a tank to be open to its fire."""
        return seen.in_sight(tank)

    def reaches(self, seen: Observation, aim: Aim) -> bool:
        """Whether the pilot takes a shot fired now to get as far as its aim."""
        me = seen.me
        distance = math.hypot(aim.x - me.x, aim.y - me.y) - HIT_RADIUS
        muzzle = me.x, me.y, me.z + MUZZLE_HEIGHT
        return seen.world.first_hit(muzzle, (math.cos(me.heading), math.sin(me.heading)), distance) >= distance

    def _driver_for(self, seen: Observation) -> Driver:
        me = seen.me
        # A falling tank cannot steer, so the map is not laid out afresh for each height that it passes.
        if self._driver is None or self._driver.has_landed(me):
            level = round(me.z)
            if level not in self._grounds:
                self._grounds[level] = Ground(seen.world, me.z)
            self._driver = Driver(self._grounds[level], self._dice)
        return self._driver

    def _effort(self, seen: Observation, tank: Tank, exposed: bool) -> float:
        me = seen.me
        effort = me.distance_to(tank) + PER_RADIAN * abs(me.turn_to(tank.x, tank.y)) + PER_RELOAD_SECOND * tank.reload
        if not _level_with(me, tank) or (seen.time < self._cut_off_until.get(tank.id, 0) and not exposed):
            effort += IF_CUT_OFF
        return effort + (0 if exposed else IF_HIDDEN) + (IF_CURRENT if tank.id == self._target else 0)

    def _victim(self, seen: Observation, ground: Ground, exposed: list[Tank]) -> Tank | None:
        me = seen.me
        for tank in sorted(exposed, key=me.distance_to):
            if _level_with(me, tank) and me.distance_to(tank) < self._range_for(tank):
                aim = aim_at(me, tank, ground, self._lead)
                if miss_distance(me, aim) < AIM_TOLERANCE and self.reaches(seen, aim):
                    return tank
        return None

    def _range_for(self, tank: Tank) -> float:
        return self._fire_range * (UNARMED_RANGE_SHARE if tank.reload > UNARMED_SECONDS else 1)

    def _manoeuvre(self, seen: Observation, driver: Driver, target: Tank, exposed: bool) -> Controls:
        me = seen.me
        distance = me.distance_to(target)
        waiting = me.reload <= 0 and distance < self._fire_range
        self._waited = (self._waited + seen.interval) % (2 * PATIENCE) if waiting else 0.0
        if not _level_with(me, target):
            return driver.wander(seen)
        if distance > self._fire_range + ENGAGING_MARGIN or self._waited > PATIENCE:
            return self._pursue(seen, driver, target)
        if exposed and (me.reload < UNARMED_SECONDS or driver.fits_between(me, target)):
            speed, turn = self._duel(seen, driver, target)
            if abs(speed) > 0.5 or distance < self._range_for(target):
                return speed, turn
            return self._pursue(seen, driver, target)
        speed, turn = self._pursue(seen, driver, target)
        # Meeting an armed tank at a corner is a toss-up, so back off and let it come out into the open.
        coming = target.vx * (me.x - target.x) + target.vy * (me.y - target.y) > 5 * distance
        if distance < self._fire_range and target.reload < me.reload + UNARMED_SECONDS and (coming or me.reload > 0):
            speed = driver.braked(me, -1.0)
        return speed, turn

    def _pursue(self, seen: Observation, driver: Driver, target: Tank) -> Controls:
        if seen.time >= self._cut_off_until.get(target.id, 0):
            if controls := driver.towards(seen, (target.x, target.y)):
                return controls
            self._cut_off_until[target.id] = seen.time + CUT_OFF_SECONDS
        return driver.wander(seen)

    def _duel(self, seen: Observation, driver: Driver, target: Tank) -> Controls:
        me = seen.me
        aim = aim_at(me, target, driver.ground, self._lead)
        # The aim is for the next decision, by when both tanks have moved.
        angle = me.turn_to(aim.x + (target.vx - me.vx) * seen.interval, aim.y + (target.vy - me.vy) * seen.interval)
        # Side-on, a change of speed is enough to dodge. Turn away only as far as can be undone while reloading.
        offset = min(self._side_on, max(me.reload - SETTLING_SECONDS, 0.0) * TURN_RATE)
        too_far = me.distance_to(target) > min(self._standoff, 0.9 * self._range_for(target))
        speed = 1.0 if too_far == (abs(angle) < math.pi / 2) else -1.0
        return driver.braked(me, speed), turn_share(angle - math.copysign(offset, angle), seen.interval)


def _level_with(me: Tank, tank: Tank) -> bool:
    """Shots fly level, so a tank on another floor cannot be hit."""
    return abs(me.z + MUZZLE_HEIGHT - tank.z - HEIGHT / 2) < HIT_RADIUS
