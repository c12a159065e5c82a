import math
import random

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilot.tank import Obstacle, World
from tests.pilot.field import box

GATE = World(800, (Obstacle("teleporter", 0, 0, 0, 0.56, 5.6, 20.16, border=1.12),))

places = st.floats(-30, 30)
points = st.tuples(places, places, st.floats(0, 25))
lengths = st.floats(2, 20)
obstacles = st.builds(
    Obstacle, st.sampled_from(["box", "pyramid"]), places, places, st.floats(0, 5), lengths, lengths, lengths,
    rotation=st.floats(-7, 7), flipped=st.booleans(), border=st.just(0.0),
)  # fmt: skip


def depth_reached(obstacle, a, b):
    """By walking along the line: how far inside the obstacle it gets, negative if it stays outside."""
    x, y, z = (np.linspace(a, b, 4000) - (obstacle.x, obstacle.y, obstacle.z)).T
    local = (x + 1j * y) * np.exp(-1j * obstacle.rotation)
    up = z / obstacle.height
    scale = 1 if obstacle.kind == "box" else up if obstacle.flipped else 1 - up
    insides = [obstacle.half_x * scale - abs(local.real), obstacle.half_y * scale - abs(local.imag)]
    return np.min([*insides, z, obstacle.height - z], axis=0).max()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(obstacles, points, points)
def test_clear_agrees_with_walking_along_the_line(obstacle, a, b):
    world, depth = World(800, (obstacle,)), depth_reached(obstacle, a, b)
    if abs(depth) > 0.1:
        assert world.clear(a, b) == world.clear(b, a) == (depth < 0)


def test_a_crowded_world_answers_as_its_obstacles_do_one_by_one():
    dice = random.Random(1)
    crowd = [box(dice.uniform(-400, 400), dice.uniform(-400, 400), 5, 9, rotation=dice.random()) for _ in range(300)]
    world, singles = World(800, tuple(crowd)), [World(800, (one,)) for one in crowd]
    shots = [((dice.uniform(-300, 300), 0, 1), (dice.uniform(-90, 90), dice.uniform(-90, 90)), 1) for _ in range(40)]
    times = [world.first_hit(*shot) for shot in shots]
    assert times == [min(single.first_hit(*shot) for single in singles) for shot in shots]
    assert min(times) < 1 == max(times)


@pytest.mark.parametrize(("flipped", "metres"), [(False, 92), (True, 98)])
def test_a_shot_meets_a_pyramid_at_its_width_at_that_height(flipped, metres):
    world = World(800, (Obstacle("pyramid", 100, 0, 0, 10, 10, 10, flipped=flipped),))
    assert world.first_hit((0, 0, 2), (100, 0), 3.5) == pytest.approx(metres / 100)


def test_a_shot_ends_at_the_outer_wall_or_when_its_time_is_up():
    world = World(800)
    assert world.first_hit((300, 0, 1), (50, -20), 3.5) == 2
    assert world.first_hit((0, -350, 1), (10, -100), 3.5) == 0.5
    assert world.first_hit((0, 0, 1), (100, 0), 3.5) == world.first_hit((0, 0, 1), (0, 0), 3.5) == 3.5


def test_what_shots_pass_through_still_hides():
    world = World(800, (box(50, 0, 5, 5, shoot_through=True),))
    assert world.first_hit((0, 0, 1), (100, 0), 1) == 1
    assert not world.clear((0, 0, 1), (100, 0, 1))


@pytest.mark.parametrize(
    ("y", "z", "clear", "through"),
    [(0, 1, True, True), (6, 1, False, False), (-6, 1, False, False), (7, 1, True, False), (0, 21, False, False)],
)
def test_a_teleporters_frame_is_solid_and_its_field_is_not(y, z, clear, through):
    ends = (-20, y, z), (20, y, z)
    assert (GATE.clear(*ends), GATE.through_teleporter(*ends)) == (clear, through)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ((0, 0, 0), 1),
        ((-4.32, 2, 0), 0.2),
        ((5.3, 0, 0), 0),
        ((2.16, 5.6 + 2.16, 0), 0.7 / 4),
        ((2.16, 0, 20.16 + 2.592), 0.7 / 4),
        ((1, 12, 0), 0),
        ((1, 0, 30), 0),
    ],
)
def test_teleporter_proximity_fades_ahead_aside_and_above(place, value):
    assert GATE.teleporter_proximity(*place) == pytest.approx(value)


def test_a_world_that_has_been_used_survives_msgpack():
    world = World(500, (box(1, 2, 3, 4, rotation=math.e, drive_through=True), *GATE.obstacles))
    world.clear((0, 0, 0), (1, 1, 1))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(world), type=World) == world
