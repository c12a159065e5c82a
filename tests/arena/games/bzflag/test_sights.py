import math

from hypothesis import given
from hypothesis import strategies as st

from arena.games.bzflag import sights
from arena.games.bzflag.constants import CAMERA
from eye.windows import project
from pilot.tank import Obstacle, Tank, World

OPEN = World(800)
places, headings = st.floats(-400, 400), st.floats(0, math.tau)


def tank(id=1, x=0.0, y=0.0, heading=0.0):
    return Tank(id, "blue" if id else "red", True, x, y, 0.0, heading, 0.0, 0.0, 0.0, 0.0)


ME = tank(0)


@given(places, places, headings, headings)
def test_a_claim_points_inside_the_tanks_outline(x, y, mine, theirs):
    me, other = tank(0, heading=mine), tank(1, x, y, theirs)
    if (claim := sights.claim(me, other, "blue", OPEN)) and not claim.flags:
        column, row, *_ = project(CAMERA, claim)
        rect = sights.outline(me, other)
        assert rect.left <= column <= rect.right and rect.top <= row <= rect.bottom


def test_nothing_is_claimed_behind_or_out_of_range():
    assert [sights.claim(ME, tank(x=x), "blue", OPEN) is None for x in (-50, 349, 351)] == [True, False, True]


def test_a_shot_is_for_the_named_target_only_if_it_could_reach_it():
    enemies = [tank(1, 100, 2), tank(2, 100, 20), tank(3, 0, 100), tank(4, 600, 0)]
    assert [sights.aim(ME, enemies, named, OPEN).target for named in (2, 3, 4, None, 99)] == [2, 1, 1, 1, 1]


def test_with_no_enemy_a_shot_is_for_no_one():
    assert sights.aim(ME, [], 1, OPEN).target is None


def test_the_map_overrules_the_eye_only_at_point_blank():
    walled = World(800, (Obstacle("box", 5, 0, 0, 0.5, 9, 9),))
    clear = [sights.aim(ME, [tank(x=x)], 1, world).clear for x in (11, 13) for world in (OPEN, walled)]
    assert clear == [True, False, None, None]


def test_a_claim_behind_a_tank_that_only_reaches_into_the_screen_is_flagged():
    at_the_edge, behind_it, in_the_open = tank(1, 10, 6.5), tank(2, 50, 27), tank(3, 50, 0)
    claims = sights.claims(ME, [at_the_edge, behind_it, in_the_open], {"blue": "blue"}, OPEN)
    assert [(claim.id, claim.flags) for claim in claims] == [(2, ("behind_edge_tank",)), (3, ())]
