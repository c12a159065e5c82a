"""Rays and routes through a level."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.shooter import Level, Line
from pilot.shooter.grid import Grid, cell_at, centre_of
from tests.pilot.shooter.rooms import between, hall

EYE, FAR = (100.0, 100.0, 41.0), (700.0, 100.0, 28.0)


@pytest.mark.parametrize(
    ("floor", "ceiling", "clear"), [(0, 128, True), (0, 0, False), (30, 128, True), (40, 128, False), (0, 30, False)]
)
def test_a_ray_is_stopped_by_a_door_a_ledge_or_a_lintel(floor, ceiling, clear):
    goals = [FAR, (300.0, 50.0, 28.0), (100.0, 300.0, 28.0)]
    assert hall().clear(between(floor, ceiling), EYE, goals) == [clear, True, False]


POINTS = st.tuples(st.floats(1, 815), st.floats(1, 199), st.floats(1, 127)).filter(lambda p: not 399 < p[0] < 417)


@given(POINTS, st.lists(POINTS, max_size=5))
def test_a_closed_door_hides_the_other_room_and_nothing_else(start, goals):
    assert hall().clear(between(0, 0), start, goals) == [(goal[0] < 400) == (start[0] < 400) for goal in goals]


@given(st.floats(-32768, 32767), st.floats(-32768, 32767))
def test_every_place_on_the_largest_map_lies_in_its_cell(x, y):
    assert math.dist(centre_of(cell_at(x, y)), (x, y)) < 17


def reaches(level, heights, keys=()):
    goal = cell_at(700, 100)
    return Grid(level).route(cell_at(100, 100), {goal: 1.0}, lambda _: False, heights, keys)[-1:] == [goal]


@pytest.mark.parametrize(
    ("level", "heights", "keys", "expected"),
    [
        (hall(""), between(), (), True),
        (hall(""), between(24), (), True),
        (hall(""), between(25), (), False),
        (hall(""), between(0, 50), (), False),
        (hall("", blocks=True), between(), (), False),
        (hall("lift"), between(64), (), True),
        (hall("door"), between(0, 0), (), True),
        (hall("door", "red"), between(0, 0), ["blue"], False),
        (hall("door", "red"), between(0, 0), ["red"], True),
    ],
)
def test_a_route_goes_only_where_a_player_can(level, heights, keys, expected):
    assert reaches(level, heights, keys) == expected


@pytest.mark.parametrize(("gap", "expected"), [(10, False), (56, True)])
def test_a_route_does_not_squeeze_between_bars(gap, expected):
    bars = [Line(250, y, 250, y + 16, 0, -1) for y in range(0, 200, 16 + gap)]
    assert reaches(Level("bars", hall("").lines + bars), between()) == expected
