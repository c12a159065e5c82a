import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilot.tank import Obstacle, World
from pilot.tank.ground import Ground
from tests.pilot.field import box


def test_a_route_is_nearly_the_shortest_and_never_crosses_a_building():
    world = World(800, (box(0, 50, 5, 150),))
    route = Ground(world, 0).route((-100, 0), (100, 0), 2000)
    assert all(world.clear((*a, 1), (*b, 1)) for a, b in itertools.pairwise(route))
    assert math.dist(route[-1], (100, 0)) < 5
    assert sum(itertools.starmap(math.dist, itertools.pairwise(route))) < 1.15 * 2 * math.hypot(100, 100)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sampled_from([200, 800, 4000]), st.floats(-0.9, 0.9), st.floats(-10, 10))
def test_no_route_leaks_through_a_thin_wall_or_round_the_maps_edge(side, rotation, x):
    ground = Ground(World(side, (box(x, 0, 0.01, side, rotation=rotation),)), 0)
    assert ground.route((-side / 3, 0), (side / 3, 0), 100) == []


@pytest.mark.parametrize(
    ("obstacle", "passes"),
    [
        (box(0, 0, 9, 9), False),
        (box(0, 0, 9, 9, z=3), True),
        (box(0, 0, 9, 9, height=0.2), True),
        (box(0, 0, 9, 9, drive_through=True), True),
        (box(0, 0, 9, 9, shoot_through=True), False),
        (Obstacle("pyramid", 0, 12, 0, 20, 20, 20), False),
        (Obstacle("pyramid", 0, 12, 0, 20, 20, 20, flipped=True), True),
        (Obstacle("teleporter", 0, 0, 0, 0.5, 6, 20, border=1), False),
    ],
)
def test_what_is_in_a_tanks_way(obstacle, passes):
    assert Ground(World(800, (obstacle,)), 0).open_between((-50, 0), (50, 0)) == passes


def test_a_roof_is_free_ground_for_a_tank_on_it():
    assert Ground(World(800, (box(0, 0, 60, 60),)), 10).open_between((-50, 0), (50, 0))
