"""Steering a tank to a place, round what is in the way."""

import math
import random

from pilot.tank.ground import TURNING_ROOM, Ground, Spot
from pilot.tank.physics import TURN_RATE, ground_speed
from pilot.tank.types import Observation, Tank

Controls = tuple[float, float]
"""An action's speed and turn."""

ROUTE_SECONDS = 2.0
ROUTE_METRES = 130.0
BRAKING_METRES = 8.0
JAMMED_SECONDS = 0.4
OUTING_SECONDS = 8.0
SPACING_METRES, SPACING_RADIANS = 30.0, 0.6


def turn_share(angle: float, interval: float) -> float:
    """The `turn` that swings through an angle by the next decision, or as much of it as can be done."""
    return max(-1.0, min(1.0, angle / (TURN_RATE * interval)))


class Driver:
    """Drives one life of one tank at one height."""

    def __init__(self, ground: Ground, dice: random.Random) -> None:
        self.ground = ground
        self._dice = dice
        self._route: list[Spot] = []
        self._goal: Spot = (math.inf, math.inf)
        self._route_until = -math.inf
        self._outing: Spot = (0.0, 0.0)
        self._outing_until = -math.inf
        self._last: tuple[Tank, Controls] | None = None
        self._jammed_for = 0.0
        self._escape: Controls = (0.0, 0.0)
        self._escape_until = -math.inf

    def towards(self, seen: Observation, goal: Spot) -> Controls | None:
        """None if there is no way there."""
        me = seen.me
        if not (waypoint := self._waypoint(seen.time, (me.x, me.y), goal)):
            return None
        x, y = waypoint
        angle = me.turn_to(x, y)
        angle += self._elbow_room(seen, me.heading + angle)
        # Slow enough that the turn ends well before the waypoint, and so stays near the line that is known to be free.
        turn_seconds = abs(angle) / TURN_RATE
        speed = math.hypot(x - me.x, y - me.y) / ground_speed(2 * turn_seconds) if turn_seconds else 1.0
        speed = min(1.0, speed, 2 * math.cos(angle)) if abs(angle) < 2.2 else -1.0
        return self.braked(me, speed), turn_share(angle, seen.interval)

    def wander(self, seen: Observation) -> Controls:
        """Drive to one random place after another. Where none can be reached, nose about for a way out."""
        me, half = seen.me, seen.world.size / 2
        if seen.time >= self._outing_until or math.dist((me.x, me.y), self._outing) < 2 * BRAKING_METRES:
            self._outing = self._dice.uniform(-half, half), self._dice.uniform(-half, half)
            self._outing_until = seen.time + OUTING_SECONDS
        if controls := self.towards(seen, self._outing):
            return controls
        self._outing_until = min(self._outing_until, seen.time + 1)
        return 1.0, turn_share(me.turn_to(*self._outing), seen.interval)

    def fits_between(self, me: Tank, other: Tank) -> bool:
        return self.ground.room(me.x, me.y, other.x - me.x, other.y - me.y) == 1

    def has_landed(self, me: Tank) -> bool:
        """Whether the tank has come to rest at another height than its ground's."""
        return self._last is not None and me.z == self._last[0].z and abs(me.z - self.ground.z) > 1

    def braked(self, me: Tank, speed: float) -> float:
        """A speed, lowered so that the tank stops with room to turn."""
        reach = math.copysign(BRAKING_METRES + TURNING_ROOM, speed)
        room = self.ground.room(me.x, me.y, reach * math.cos(me.heading), reach * math.sin(me.heading)) * abs(reach)
        return math.copysign(min(abs(speed), max(room - TURNING_ROOM, 0.0) / BRAKING_METRES), speed)

    def unjammed(self, seen: Observation, wanted: Controls) -> Controls:
        """The wanted controls, unless the tank has been getting nowhere and must first work itself free."""
        me = seen.me
        if self._last:
            before, (speed, turn) = self._last
            moved = me.distance_to(before) > 0.1 * seen.interval * max(abs(ground_speed(speed)), 5.0)
            turned = abs(math.remainder(me.heading - before.heading, math.tau)) > 0.1 * seen.interval * TURN_RATE
            # A tank that has braked to a halt is stuck too, but may only be taking aim.
            urgency = 1.0 if abs(speed) > 0.1 or abs(turn) > 0.2 else 0.2
            self._jammed_for = 0.0 if moved or turned else self._jammed_for + urgency * seen.interval
        if self._jammed_for >= JAMMED_SECONDS:
            self._jammed_for = 0.0
            way = max((-1.0, 1.0), key=lambda way: abs(self.braked(me, way)) + 1.2 * self._dice.random())
            self._escape = way, self._dice.uniform(-1, 1)
            self._escape_until = seen.time + self._dice.uniform(0.3, 0.7)
            self._route_until = -math.inf
        controls = self._escape if seen.time < self._escape_until else wanted
        self._last = me, controls
        return controls

    def _elbow_room(self, seen: Observation, course: float) -> float:
        """A swerve away from team-mates. Tanks on one route would otherwise merge and block each other's view."""
        me = seen.me
        cos, sin = math.cos(course), math.sin(course)
        swerve = 0.0
        for mate in seen.others:
            if mate.team == me.team and mate.alive and me.distance_to(mate) < 2 * SPACING_METRES:
                left = (mate.y - me.y) * cos - (mate.x - me.x) * sin
                swerve -= math.copysign(max(1 - abs(left) / SPACING_METRES, 0.0), left or mate.id - me.id)
        if not swerve:
            return 0.0
        swerve = SPACING_RADIANS * max(-1.0, min(1.0, swerve))
        ahead = me.x + SPACING_METRES * math.cos(course + swerve), me.y + SPACING_METRES * math.sin(course + swerve)
        return swerve if self.ground.open_between((me.x, me.y), ahead) else 0.0

    def _waypoint(self, now: float, here: Spot, goal: Spot) -> Spot | None:
        if self.ground.open_between(here, goal):
            return goal
        if now >= self._route_until or math.dist(goal, self._goal) > (
            ROUTE_METRES / 2 if self._route else BRAKING_METRES
        ):
            self._route = self.ground.route(here, goal, ROUTE_METRES)
            self._goal, self._route_until = goal, now + ROUTE_SECONDS * self._dice.uniform(0.8, 1.2)
        route = self._route
        if not route:
            return None
        distances = [math.dist(here, spot) for spot in route[:6]]
        del route[: distances.index(min(distances))]
        # Bisect for the furthest cell in plain view.
        low, high = min(1, len(route) - 1), len(route)
        while high - low > 1:
            middle = (low + high) // 2
            if self.ground.open_between(here, route[middle]):
                low = middle
            else:
                high = middle
        return route[low]
