"""The confirm-only rule, for any radar and any verdicts, true or not."""

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from eye.claims import Verdict
from pilot.shooter import confirm
from pilot.shooter.rules import Rules
from tests.pilot.shooter.rooms import observation, thing

IDS = st.integers(0, 8)
THINGS = st.lists(
    st.builds(
        thing,
        IDS,
        st.sampled_from(["enemy", "enemy", "health", "weapon", "door"]),
        st.floats(20, 800),
        st.floats(20, 180),
        st.booleans(),
        st.booleans(),
    ),
    unique_by=lambda one: one.id,
)
VERDICTS = st.dictionaries(IDS, st.sampled_from(["seen", "not_seen", "cannot_judge"])).map(
    lambda answers: {id: Verdict(id, answer) for id, answer in answers.items()}
)


@given(THINGS, VERDICTS)
def test_it_never_adds_removes_reorders_or_moves_a_thing(things, verdicts):
    before = list(things)
    after = confirm(things, verdicts)
    assert [replace(one, seen=False) for one in after] == [replace(one, seen=False) for one in before]
    assert things == before


@given(THINGS, VERDICTS)
def test_it_never_acts_off_screen(things, verdicts):
    assert [one for one in confirm(things, verdicts) if not one.on_screen] == [
        one for one in things if not one.on_screen
    ]


@given(THINGS, VERDICTS)
def test_on_screen_it_adds_what_the_eye_saw_and_takes_nothing_from_the_ray(things, verdicts):
    by_eye = {id for id, verdict in verdicts.items() if verdict.answer == "seen"}
    by_ray, on_screen = {one.id for one in things if one.seen}, {one.id for one in things if one.on_screen}
    assert {one.id for one in confirm(things, verdicts) if one.seen} == by_ray | (by_eye & on_screen)


@given(THINGS, VERDICTS)
def test_the_pilot_makes_no_other_use_of_a_verdict(things, verdicts):
    with_eye = Rules(1).act(observation(things=things, verdicts=verdicts))
    assert with_eye == Rules(1).act(observation(things=confirm(things, verdicts)))
