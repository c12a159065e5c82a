"""Small levels for the shooter's pilots, and just enough motion to walk one."""

import math

from msgspec.structs import replace

from pilot.shooter import Heights, Level, Line, Observation, Player, Thing, physics

INTERVAL = 5 / physics.TICS_PER_SECOND


def hall(use="door", key="", blocks=False):
    """Two rooms of 400 by 200 in a row. Sector 1, from x = 400 to 416, lies between them."""
    lines = []
    for sector, (west, east) in enumerate(((0, 400), (400, 416), (416, 816))):
        lines += [Line(west, 200, east, 200, sector, -1), Line(east, 0, west, 0, sector, -1)]
    lines += [Line(0, 0, 0, 200, 0, -1), Line(816, 200, 816, 0, 2, -1)]
    lines += [Line(400, 200, 400, 0, 0, 1, blocks, use, key), Line(416, 0, 416, 200, 2, 1, blocks, use, key)]
    return Level("hall", lines)


def between(floor=0.0, ceiling=128.0):
    return Heights([0.0, floor, 0.0], [128.0, ceiling, 128.0])


def player(x=100.0, y=100.0, **changes):
    return replace(Player(True, x, y, 0.0, 0.0, 0.0, 0.0, 100, 0, 2, True, {1: 0, 2: 50}, [], 0), **changes)


def thing(id=1, role="enemy", x=300.0, y=100.0, on_screen=True, seen=True):
    return Thing(id, role, role, x, y, 28.0, 0.0, 0.0, 20.0, on_screen, seen)


def observation(me=None, things=(), verdicts=None, level=None, heights=None, time=0.0):
    return Observation(
        time, INTERVAL, 0, me or player(), list(things), verdicts or {}, level or hall(), heights or between()
    )


def move(me, action, east_limit=800.0):
    for _ in range(5):
        heading = me.heading + action.turn * physics.TURN_RATE / physics.TICS_PER_SECOND
        ahead, left = action.forward * physics.FORWARD_THRUST, action.strafe * physics.SIDE_THRUST
        vx = me.vx + ahead * math.cos(heading) - left * math.sin(heading)
        vy = me.vy + ahead * math.sin(heading) + left * math.cos(heading)
        x = min(max(me.x + vx / physics.TICS_PER_SECOND, 16.0), east_limit)
        y = min(max(me.y + vy / physics.TICS_PER_SECOND, 16.0), 184.0)
        me = replace(me, x=x, y=y, heading=heading, vx=vx * physics.FRICTION, vy=vy * physics.FRICTION)
    return me
