"""The rule pilot in staged rooms."""

import math

import pytest

from eye.claims import Verdict
from pilot.shooter import Action
from pilot.shooter.rules import Rules
from tests.pilot.shooter.rooms import INTERVAL, between, hall, move, observation, player, thing


def test_it_leaves_an_enemy_that_the_ray_misses_until_the_eye_confirms_it():
    hidden = [thing(seen=False)]
    for answer, fires in (("not_seen", False), ("cannot_judge", False), ("seen", True)):
        pilot = Rules()
        action = pilot.act(observation(things=hidden, verdicts={1: Verdict(1, answer)}))
        assert (action.fire, action.target == 1, "eye alone" in pilot.note) == (fires,) * 3


def test_it_turns_to_an_enemy_before_it_fires():
    pilot, me, enemy = Rules(), player(300.0), thing(x=60.0, on_screen=False)
    for _ in range(8):
        if (action := pilot.act(observation(me, [enemy]))).fire:
            break
        me = move(me, action)
    assert action.fire
    assert abs(me.turn_to(enemy.x, enemy.y)) < 0.35


def test_it_gives_up_on_an_enemy_that_takes_no_damage():
    pilot = Rules()
    targets = [pilot.act(observation(things=[thing()], time=n * INTERVAL)).target for n in range(40)]
    assert (targets[:20], targets[25:]) == ([1] * 20, [None] * 15)


@pytest.mark.parametrize(("distance", "slot"), [(100.0, None), (280.0, 5)])
def test_it_takes_its_best_weapon_but_no_rocket_at_close_range(distance, slot):
    me = player(weapons={1: 0, 2: 50, 3: 0, 5: 4})
    assert Rules().act(observation(me, [thing(x=100 + distance)])).weapon == slot


def walk(seconds, level, things=(), opens=True):
    """The places, actions and notes of a walk that starts with the way between the rooms shut."""
    pilot, me, steps, shut = Rules(), player(), [], True
    for n in range(round(seconds / INTERVAL)):
        action = pilot.act(observation(me, things, None, level, between(0, 0 if shut else 128), n * INTERVAL))
        steps.append((me, action, pilot.note))
        shut = shut and not (opens and action.use and me.x > 336 and math.cos(me.heading) > 0.8)
        me = move(me, action, 384.0 if shut else 800.0)
    return steps


def test_it_opens_a_door_with_one_press_and_explores_beyond():
    steps = walk(10, hall())
    assert sum(action.use for _, action, _ in steps) == 1
    assert max(me.x for me, _, _ in steps) > 700


def test_it_gets_loose_from_a_door_that_will_not_open():
    steps = walk(14, hall(), opens=False)
    notes = [note for _, _, note in steps]
    assert min(me.x for me, _, _ in steps[notes.index("get loose") :]) < 340


@pytest.mark.parametrize("seen", [True, False])
def test_it_fetches_only_what_it_has_seen(seen):
    steps = walk(2, hall(""), [thing(role="weapon", x=370.0, y=30.0, seen=seen)])
    assert (min(me.distance_to(370, 30) for me, _, _ in steps) < 30) == seen


@pytest.mark.parametrize("fields", [{"turn": math.nan}, {"forward": math.inf}, {"weapon": 8}])
def test_an_impossible_action_is_refused(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        Action(**fields)
