import math

import pytest

from pilot.tank import Shot, World
from pilot.tank.physics import HIT_RADIUS, SHOT_SPEED
from pilot.tank.radar import Radar
from pilot.tank.rules import Rules
from tests.pilot.field import INTERVAL, box, first_shot, own, play, seen, tank

WALL = World(800, (box(30, 0, 4, 40),))
CUP = (box(40, 0, 4, 60), box(0, 56, 40, 4), box(0, -56, 40, 4))
CELL = (*CUP, box(-40, 0, 4, 60))


def test_it_fires_at_an_enemy_in_front_and_names_it():
    action = Rules().act(seen(own(), tank(60, 0, id=4), tank(0, 50, id=5)))
    assert (action.fire, action.target) == (True, 4)


@pytest.mark.parametrize(
    "observation",
    [
        seen(own(), tank(60, 0), world=WALL),
        seen(own(), tank(60, 0, team="red")),
        seen(own(), tank(60, 0, alive=False)),
        seen(own(), tank(60, 0, z=10)),
        seen(own(), tank(-60, 0)),
        seen(own(), tank(300, 0)),
        seen(own(reload=1), tank(60, 0)),
    ],
    ids=["hidden", "friend", "dead", "on a roof", "behind", "far", "reloading"],
)
def test_it_holds_its_fire(observation):
    assert not Rules().act(observation).fire


def test_a_dead_tank_does_nothing():
    assert Rules().act(seen(own(alive=False), tank(60, 0))) is None


def test_radar_fires_at_an_enemy_behind_a_wall():
    action = Radar().act(seen(own(), tank(60, 0), world=WALL))
    assert (action.fire, action.target) == (True, 1)


def test_radar_goes_round_the_wall_when_its_shots_are_held():
    assert any(view.in_sight(view.others[0]) for view, _ in play(Radar(), own(), tank(60, 0), world=WALL, seconds=25))


def test_it_leads_a_crossing_target():
    view, _ = first_shot(Rules(lead=1), own(), tank(90, -40, math.pi / 2, vy=25))
    me, (target,) = view.me, view.others
    closing = complex(me.vx, me.vy - 25) + SHOT_SPEED * complex(math.cos(me.heading), math.sin(me.heading))
    assert abs((complex(target.x - me.x, target.y - me.y) / closing).imag) * abs(closing) < HIT_RADIUS
    assert me.turn_to(target.x, target.y) < -0.1


@pytest.mark.parametrize("heading", [0, 1.5, 3])
def test_it_finds_its_way_out_of_a_dead_end_to_its_target(heading):
    view, _ = first_shot(Rules(), own(20, 0, heading), tank(120, 0), world=World(800, CUP), seconds=30)
    assert view.in_sight(view.others[0])


def test_it_works_itself_free_of_a_corner():
    view, _ = first_shot(Rules(), own(32.9, 50.5), tank(120, 0), world=World(800, CUP), seconds=40)
    assert view.me.x > 40


def test_it_gives_up_a_walled_in_enemy_for_one_that_it_can_reach():
    _, action = first_shot(Rules(), own(60, 0, 3), tank(0, 0), tank(350, 300, id=2), world=World(800, CELL))
    assert action.target == 2


def test_it_keeps_moving_when_no_enemy_can_be_reached():
    track = [view.me for view, _ in play(Rules(), own(60, 0, 3), tank(0, 0), world=World(800, CELL), seconds=20)]
    assert max(me.distance_to(track[0]) for me in track) > 100


@pytest.mark.parametrize(("heading", "distance"), [(0, 150), (0.3, 120), (1.0, 70), (-1.57, 50), (3.14, 140)])
def test_it_dodges_a_shot_that_would_kill_it(heading, distance):
    def survives(shot_team):
        shot = Shot(1, shot_team, distance, 0, 1.57, -125, 0, 3)
        steps = list(play(Rules(), own(heading=heading), tank(300, 0), shots=[shot], seconds=2))
        return len(steps) == round(2 / INTERVAL)

    assert survives("blue")
    if heading == 0:
        assert not survives("red"), "a team-mate's shot is not dodged, which shows that this one was on target"


def test_it_ignores_a_shot_that_a_wall_will_stop():
    world, shot = World(800, (box(0, 40, 20, 4),)), Shot(1, "blue", 15, 70, 1.57, 0, -100, 3)
    calm = Rules().act(seen(own(), tank(300, 0), world=world))
    assert Rules().act(seen(own(), tank(300, 0), world=world, shots=[shot])) == calm
    assert Rules().act(seen(own(), tank(300, 0), shots=[shot])) != calm


def test_it_veers_away_from_a_team_mate_on_the_same_course():
    turns = [Rules().act(seen(own(), tank(350, 0), tank(10, y, id=2, team="red"))).turn for y in (3, -3, 50)]
    assert turns[0] < turns[2] == 0 < turns[1]


def test_it_turns_side_on_while_reloading_and_is_back_on_target_when_loaded():
    assert abs(Rules().act(seen(own(reload=3), tank(70, 0))).turn) == 1
    assert abs(Rules().act(seen(own(reload=0.2), tank(70, 0))).turn) < 0.1


def test_the_seed_fixes_the_play():
    def actions(seed):
        return [action for _, action in play(Rules(seed), own(20, 0), tank(120, 0), world=World(800, CUP), seconds=20)]

    assert actions(1) == actions(1) != actions(2)


@pytest.mark.parametrize("name", Rules.tunable)
def test_each_tunable_option_changes_the_play(name):
    def actions(value):
        shot = Shot(1, "blue", 140, 6, 1.57, -100, 0, 3)
        scenes = [(own(reload=reload), tank(130, 0, 2, vx=-6, vy=13)) for reload in (0, 3)]
        return [
            action for scene in scenes for _, action in play(Rules(**{name: value}), *scene, shots=[shot], seconds=4)
        ]

    low, high = Rules.tunable[name]
    assert actions(low) != actions(high)


@pytest.mark.parametrize("value", ["far", True, -1, math.nan, 9999])
def test_a_bad_option_is_named(value):
    with pytest.raises(ValueError, match="fire_range must be a number from 0 to 350"):
        Rules(fire_range=value)
