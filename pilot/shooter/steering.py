"""The controls that give a wanted turn and velocity by the next decision."""

import math

from pilot.shooter.physics import FORWARD_THRUST, FRICTION, SIDE_THRUST, TICS_PER_SECOND, TURN_RATE
from pilot.shooter.types import Action, Observation


def steer(observation: Observation, turn: float, direction: float = 0.0, speed: float = 0.0) -> Action:
    """`direction` is the way to move, as a heading. It need not be the way that the player faces."""
    me, interval = observation.me, observation.interval
    turn_share = min(max(turn / (TURN_RATE * interval), -1.0), 1.0)
    kept = FRICTION ** (interval * TICS_PER_SECOND)
    gain = FRICTION * (1 - kept) / (1 - FRICTION)
    east = (speed * math.cos(direction) - kept * me.vx) / gain
    north = (speed * math.sin(direction) - kept * me.vy) / gain
    midway = me.heading + turn_share * TURN_RATE * interval / 2
    forward = (east * math.cos(midway) + north * math.sin(midway)) / FORWARD_THRUST
    strafe = (north * math.cos(midway) - east * math.sin(midway)) / SIDE_THRUST
    excess = max(abs(forward), abs(strafe), 1.0)
    return Action(round(forward / excess, 3), round(strafe / excess, 3), round(turn_share, 4))


def walk_to(observation: Observation, x: float, y: float, speed: float) -> Action:
    me = observation.me
    turn = me.turn_to(x, y)
    return steer(observation, turn, me.heading + turn, min(speed, me.distance_to(x, y) / observation.interval))
