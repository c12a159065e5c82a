"""Staged situations for the tank pilots, and just enough motion to let one play out."""

import math

from msgspec.structs import replace

from pilot.tank import Observation, Obstacle, Tank, World
from pilot.tank.physics import HIT_RADIUS, TURN_RATE, drive, ground_speed

INTERVAL = 1 / 7
OPEN = World(800.0)


def box(x, y, half_x, half_y, z=0.0, height=10.0, **more):
    return Obstacle("box", x, y, z, half_x, half_y, height, **more)


def tank(x, y, heading=0.0, id=1, team="blue", **more):
    return replace(Tank(id, team, True, x, y, 0.0, heading, 0.0, 0.0, 0.0, 0.0), **more)


def own(x=0.0, y=0.0, heading=0.0, **more):
    return tank(x, y, heading, id=0, team="red", **more)


def seen(me, *others, world=OPEN, shots=(), time=0.0, interval=INTERVAL):
    return Observation(time, interval, me, list(others), list(shots), {}, world)


def touches(world, me):
    """Whether the tank's hull crosses a building or the outer wall."""
    cos, sin = math.cos(me.heading), math.sin(me.heading)
    corners = [
        (me.x + a * cos - b * sin, me.y + a * sin + b * cos, me.z + 0.5)
        for a, b in ((3, 1.4), (3, -1.4), (-3, -1.4), (-3, 1.4))
    ]
    outside = any(max(abs(x), abs(y)) > world.size / 2 for x, y, _ in corners)
    return outside or not all(world.clear(corners[i - 1], corners[i]) for i in range(4))


def moved(world, me, action, seconds):
    """A tank that would touch something stays where it is, which is harsher than the engine's sliding."""
    speed, spin = ground_speed(action.speed), action.turn * TURN_RATE
    dx, dy = drive(me.heading, speed, spin, seconds)
    heading = me.heading + spin * seconds
    velocity = {"vx": speed * math.cos(heading), "vy": speed * math.sin(heading)}
    after = replace(me, x=me.x + dx, y=me.y + dy, heading=heading, spin=spin, **velocity)
    return replace(me, vx=0.0, vy=0.0, spin=0.0) if touches(world, after) else after


def play(pilot, me, *others, world=OPEN, shots=(), seconds=60):
    """Yield each observation with the pilot's action. The others keep their course, and a hit ends the play."""
    for step in range(round(seconds / INTERVAL)):
        observation = seen(me, *others, world=world, shots=shots, time=step * INTERVAL)
        action = pilot.act(observation)
        yield observation, action
        for _ in range(10):
            me = moved(world, me, action, INTERVAL / 10)
            others = [_coasted(other) for other in others]
            shots = [_coasted(shot) for shot in shots]
            if any(math.hypot(shot.x - me.x, shot.y - me.y) < HIT_RADIUS for shot in shots):
                return


def first_shot(*arguments, **options):
    return next(((seen, action) for seen, action in play(*arguments, **options) if action.fire), (None, None))


def _coasted(thing):
    return replace(thing, x=thing.x + thing.vx * INTERVAL / 10, y=thing.y + thing.vy * INTERVAL / 10)
