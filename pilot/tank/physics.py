"""How tanks and shots move. Metres, seconds and radians."""

import math

LENGTH, WIDTH, HEIGHT = 6.0, 2.8, 2.05
HIT_RADIUS = 0.72 * LENGTH
"""A shot that passes this near a tank's centre kills it."""
MUZZLE_HEIGHT = 1.57
MUZZLE_FRONT = HIT_RADIUS + 0.1
TOP_SPEED = 25.0
REVERSE_SPEED = TOP_SPEED / 2
TURN_RATE = math.pi / 4
SHOT_SPEED = 100.0
"""A shot leaves along the heading at this speed, plus the velocity of its tank."""
SHOT_RANGE = 350.0
RELOAD_SECONDS = SHOT_RANGE / SHOT_SPEED
"""Also how long a shot flies."""
RESPAWN_SECONDS = 5.0


def drive(heading: float, speed: float, spin: float, seconds: float) -> tuple[float, float]:
    """How far east and north a tank moves at a steady speed (m/s) and spin (rad/s), if nothing is in its way."""
    half_turn = spin * seconds / 2
    chord = speed * seconds * (math.sin(half_turn) / half_turn if half_turn else 1.0)
    return chord * math.cos(heading + half_turn), chord * math.sin(heading + half_turn)


def ground_speed(share: float) -> float:
    """The speed in m/s that an action's `speed` asks for."""
    return share * (TOP_SPEED if share > 0 else REVERSE_SPEED)
