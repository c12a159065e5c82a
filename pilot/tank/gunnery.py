"""Where to point the gun at a moving tank."""

import math
from typing import NamedTuple

from pilot.tank.ground import Ground
from pilot.tank.physics import MUZZLE_FRONT, REVERSE_SPEED, SHOT_SPEED, TOP_SPEED, TURN_RATE, drive
from pilot.tank.types import Tank


class Aim(NamedTuple):
    """The point to shoot at."""

    x: float
    y: float


def _forward_speed(tank: Tank) -> float:
    return tank.vx * math.cos(tank.heading) + tank.vy * math.sin(tank.heading)


def aim_at(me: Tank, target: Tank, ground: Ground, lead: float) -> Aim:
    """With `lead` 1, aim where the target's present course takes it. With 0, at the middle of where it could go."""
    shot_speed = SHOT_SPEED + _forward_speed(me)
    x, y = target.x, target.y
    for _ in range(3):
        seconds = max(math.hypot(x - me.x, y - me.y) - MUZZLE_FRONT, 0.0) / shot_speed
        x, y = target.x + target.vx * seconds, target.y + target.vy * seconds
    bearing = math.atan2(target.y - me.y, target.x - me.x)
    aspect = target.heading - bearing
    _, left = drive(aspect, 1.0, TURN_RATE, seconds)
    _, right = drive(aspect, 1.0, -TURN_RATE, seconds)
    sideways = (TOP_SPEED * left, TOP_SPEED * right, -REVERSE_SPEED * left, -REVERSE_SPEED * right)
    low, high = min(sideways), max(sideways)
    cos, sin = math.cos(bearing), math.sin(bearing)
    dx, dy = drive(math.atan2(target.vy, target.vx), math.hypot(target.vx, target.vy), target.spin, seconds)
    shift = (1 - lead) * ((low + high) / 2 - (dy * cos - dx * sin))
    dx, dy = dx - shift * sin, dy + shift * cos
    share = ground.room(target.x, target.y, dx, dy)
    return Aim(target.x + share * dx, target.y + share * dy)


def miss_distance(me: Tank, aim: Aim) -> float:
    """How far from the aim a shot fired now would pass."""
    vx, vy = SHOT_SPEED * math.cos(me.heading) + me.vx, SHOT_SPEED * math.sin(me.heading) + me.vy
    x, y = aim.x - me.x, aim.y - me.y
    return abs(x * vy - y * vx) / math.hypot(vx, vy) if x * vx + y * vy > 0 else math.inf
