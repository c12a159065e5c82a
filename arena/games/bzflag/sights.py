"""Where tanks fall on a tank's screen, and whom a shot is for. All from the engine's state, before any drawing."""

import math
from collections.abc import Mapping

from msgspec.structs import replace

from arena.games.bzflag.constants import CAMERA, POINT_BLANK
from arena.games.interface import Aim
from eye.claims import Claim, Rect
from eye.windows import project
from pilot.tank import Tank, World, physics

FOCAL = CAMERA.focal
NEAR_PLANE = 1.0
CORNERS = [(along * physics.LENGTH / 2, across * physics.WIDTH / 2) for along in (-1, 1) for across in (-1, 1)]
HULL_RADIUS = math.hypot(physics.LENGTH, physics.WIDTH) / 2


def muzzle(tank: Tank) -> tuple[float, float, float]:
    """The camera is here too, above the tank's centre."""
    return tank.x, tank.y, tank.z + physics.MUZZLE_HEIGHT


def centre(tank: Tank) -> tuple[float, float, float]:
    return tank.x, tank.y, tank.z + physics.HEIGHT / 2


def relative(me: Tank, tank: Tank) -> tuple[float, float, float]:
    """A tank's centre as distances ahead of, right of and above the camera."""
    dx, dy = tank.x - me.x, tank.y - me.y
    cos, sin = math.cos(me.heading), math.sin(me.heading)
    return dx * cos + dy * sin, dx * sin - dy * cos, tank.z - me.z + physics.HEIGHT / 2 - physics.MUZZLE_HEIGHT


def outline(me: Tank, tank: Tank) -> Rect | None:
    """The pixels that a tank's hull touches, with one to spare all round. None if it is off the screen."""
    ahead, right, up = relative(me, tank)
    if ahead < -HULL_RADIUS or abs(right) - 2 * HULL_RADIUS > ahead * CAMERA.width / 2 / FOCAL:
        return None
    cos, sin = math.cos(tank.heading - me.heading), math.sin(tank.heading - me.heading)
    depths = [ahead + along * cos - across * sin for along, across in CORNERS]
    if max(depths) < NEAR_PLANE:
        return None
    scales = [FOCAL / max(depth, NEAR_PLANE) for depth in depths]
    columns = [(right - a * sin - b * cos) * scale for (a, b), scale in zip(CORNERS, scales, strict=True)]
    rows = [-(up + side * physics.HEIGHT / 2) * scale for side in (-1, 1) for scale in (min(scales), max(scales))]
    left, top = CAMERA.width / 2 + min(columns), CAMERA.height / 2 + min(rows)
    right, bottom = CAMERA.width / 2 + max(columns), CAMERA.height / 2 + max(rows)
    if right <= 0 or bottom <= 0 or left >= CAMERA.width or top >= CAMERA.height:
        return None
    return Rect(
        max(math.floor(left) - 1, 0),
        max(math.floor(top) - 1, 0),
        min(math.ceil(right) + 1, CAMERA.width),
        min(math.ceil(bottom) + 1, CAMERA.height),
    )


def claim(me: Tank, tank: Tank, colour: str, world: World) -> Claim | None:
    """None for a tank that is out of range or whose centre is off the screen."""
    ahead, right, up = relative(me, tank)
    distance = math.sqrt(ahead * ahead + right * right + up * up)
    on_screen = abs(right) * FOCAL < ahead * CAMERA.width / 2 and abs(up) * FOCAL < ahead * CAMERA.height / 2
    if distance > physics.SHOT_RANGE or not on_screen:
        return None
    reasons = (
        ("point_blank", distance < HULL_RADIUS + NEAR_PLANE),  # the near plane may cut into its hull
        ("view_blocked", world.teleporter_proximity(me.x, me.y, me.z) > 0),
        ("in_teleporter", world.teleporter_proximity(tank.x, tank.y, tank.z) > 0),
        ("behind_teleporter", world.through_teleporter(muzzle(me), centre(tank))),
    )
    return Claim(
        tank.id,
        f"{colour} tank",
        distance,
        math.degrees(math.atan2(right, ahead)),
        math.degrees(math.atan2(up, math.hypot(ahead, right))),
        tuple(flag for flag, applies in reasons if applies),
    )


def claims(me: Tank, others: list[Tank], colours: Mapping[str, str], world: World) -> list[Claim]:
    """A tank that only reaches into the screen has no claim, so the eye cannot know what it covers. A flag says so."""
    found = {tank.id: one for tank in others if (one := claim(me, tank, colours[tank.team], world))}
    for tank in others if found else ():
        if tank.id not in found and (rect := outline(me, tank)):
            for one in list(found.values()):
                place = project(CAMERA, one)
                assert place
                column, row, *_ = place
                covered = rect.left <= column < rect.right and rect.top <= row < rect.bottom
                if covered and math.hypot(*relative(me, tank)) < one.distance:
                    found[one.id] = replace(one, flags=(*one.flags, "behind_edge_tank"))
    return list(found.values())


def within_reach(me: Tank, tank: Tank) -> bool:
    """Whether a shot fired now could meet a tank that drove to meet it."""
    cos, sin = math.cos(me.heading), math.sin(me.heading)
    x, y = me.x + physics.MUZZLE_FRONT * cos - tank.x, me.y + physics.MUZZLE_FRONT * sin - tank.y
    vx, vy = me.vx + physics.SHOT_SPEED * cos, me.vy + physics.SHOT_SPEED * sin
    # The shot is within `radius + speed * t` of the tank where a quadratic in t is negative: try its lowest point.
    radius, speed = physics.HIT_RADIUS, physics.TOP_SPEED
    lowest = (radius * speed - x * vx - y * vy) / (vx * vx + vy * vy - speed * speed)
    t = min(max(lowest, 0.0), physics.RELOAD_SECONDS)
    return math.hypot(x + vx * t, y + vy * t) <= radius + speed * t


def aim(me: Tank, enemies: list[Tank], intended: int | None, world: World) -> Aim:
    """The intended enemy if the shot could reach it; else the enemy nearest the gun line, those in reach first."""
    reachable = [tank for tank in enemies if within_reach(me, tank)]
    named = [tank for tank in reachable if tank.id == intended]
    target = min(named or reachable or enemies, key=lambda tank: abs(me.turn_to(tank.x, tank.y)), default=None)
    if target is None:
        return Aim(None)
    point_blank = math.dist(muzzle(me), centre(target)) < POINT_BLANK
    return Aim(target.id, world.clear(muzzle(me), centre(target)) if point_blank else None)
