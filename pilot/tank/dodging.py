"""Getting out of the way of shots."""

import math

from pilot.tank.driving import Controls
from pilot.tank.ground import Ground
from pilot.tank.physics import HEIGHT, HIT_RADIUS, LENGTH, TOP_SPEED, TURN_RATE, drive, ground_speed
from pilot.tank.types import Observation, Shot, Tank

HORIZON = 1.6
"""Seconds. A shot further off than this can still be dodged later."""
MANOEUVRES = [(speed, turn) for speed in (1.0, -1.0) for turn in (-1.0, 0.0, 1.0)]

Threat = tuple[float, float, float, float, float]
"""A shot as the tank sees it: metres to go, metres that the tank lies to its left, its direction, speed and life."""


def threats(seen: Observation) -> list[Threat]:
    """The enemy's shots that the tank could run into soon."""
    return [threat for shot in seen.shots if shot.team != seen.me.team and (threat := _threat(seen, shot))]


def dodge(me: Tank, ground: Ground, incoming: list[Threat], wanted: Controls, margin: float) -> Controls:
    """The controls nearest to the wanted ones that let every shot pass `margin` metres wide, or else the safest."""
    speed, turn = wanted
    options = [(1.0, turn), (-1.0, turn), (0.0, turn), *MANOEUVRES]
    options.sort(key=lambda option: abs(option[0] - speed) + 2 * abs(option[1] - turn))
    best, widest = wanted, -math.inf
    for option in (wanted, *options):
        gap = min([_gap(me, ground, threat, option) for threat in incoming])
        if gap >= HIT_RADIUS + margin:
            return option
        if gap > widest:
            best, widest = option, gap
    return best


def _threat(seen: Observation, shot: Shot) -> Threat | None:
    me = seen.me
    speed = math.hypot(shot.vx, shot.vy)
    if not speed or abs(shot.z - me.z - HEIGHT / 2) > HIT_RADIUS:
        return None
    x, y = me.x - shot.x, me.y - shot.y
    ahead, left = (x * shot.vx + y * shot.vy) / speed, (y * shot.vx - x * shot.vy) / speed
    seconds = ahead / speed
    if not 0 < seconds < HORIZON or abs(left) > 2 * HIT_RADIUS + TOP_SPEED * seconds:
        return None
    life = seen.world.first_hit((shot.x, shot.y, shot.z), (shot.vx, shot.vy), shot.seconds_left)
    if life * (speed + TOP_SPEED) + HIT_RADIUS < ahead:
        return None
    return ahead, left, math.atan2(shot.vy, shot.vx), speed, life


def _gap(me: Tank, ground: Ground, threat: Threat, controls: Controls) -> float:
    """How near a shot comes to the tank's centre if the controls are held."""
    ahead, left, direction, shot_speed, life = threat
    speed, spin = ground_speed(controls[0]), controls[1] * TURN_RATE
    aspect = me.heading - direction
    seconds = min(life, ahead / max(shot_speed - speed * math.cos(aspect), 1.0))
    along, aside = drive(aspect, speed, spin, seconds)
    if length := math.hypot(along, aside):
        dx, dy = drive(me.heading, speed, spin, seconds)
        stretch = 1 + LENGTH / 2 / length
        share = max(ground.room(me.x, me.y, dx * stretch, dy * stretch) * stretch - (stretch - 1), 0.0)
        along, aside = along * share, aside * share
    short = max(ahead + along - shot_speed * life, 0.0)
    return math.hypot(left + aside, short)
