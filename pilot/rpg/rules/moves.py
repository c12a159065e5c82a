"""The intent for each kind of target."""

import math
from collections.abc import Container, Hashable, Iterable, Sequence
from typing import TypeVar

from pilot.rpg import Command, Creature, Exit, Observation, Point, Thing, Verb
from pilot.rpg.books import same_name
from pilot.rpg.rules.intent import Intent, key_of, way_to

T = TypeVar("T", Creature, Thing, Exit)

VERBS: dict[str, Verb] = {"item": "pick_up", "container": "search"}
BARRIER_WITHIN = 10
"""Steps from what it may shut off."""
STAMINA_IN_RESERVE = 25


def nearest(seen: Observation, among: Iterable[T], suspended: Container[Hashable]) -> T | None:
    reachable = sorted((each for each in among if each.path is not None), key=way_to)
    return next((each for each in reachable if key_of(seen, each) not in suspended), None)


def barrier(
    seen: Observation,
    targets: Sequence[Creature | Thing | Exit],
    handled: Container[Hashable],
    suspended: Container[Hashable],
) -> Thing | None:
    """A door or a container that may stand in the way of some target."""
    places = [each.position for each in targets if each.position]
    things = (
        each
        for each in seen.things
        if each.usable
        and each.kind in ("door", "container")
        and key_of(seen, each) not in handled
        and any(math.dist(each.position, place) <= BARRIER_WITHIN for place in places)
    )
    return nearest(seen, things, suspended)


def attack(seen: Observation, foe: Creature) -> Intent:
    # Its health counts for more than the walk, so that each blow is progress.
    remaining = way_to(foe) + 100 * (foe.health or 0)
    return Intent(Command("attack", target=foe.id), f"attack {foe.name}", key_of(seen, foe), remaining)


def talk(seen: Observation, person: Creature) -> Intent:
    command = Command("talk", target=person.id, run=_may_run(seen))
    return Intent(command, f"talk to {person.name}", key_of(seen, person), way_to(person))


def handle(seen: Observation, thing: Thing) -> Intent:
    verb = VERBS.get(thing.kind, "use")
    why = f"{verb.replace('_', ' ')} {thing.name}"
    return Intent(Command(verb, target=thing.id), why, key_of(seen, thing), way_to(thing))


def leave(seen: Observation, exit: Exit) -> Intent:
    command = Command("leave", target=exit.id, run=_may_run(seen))
    return Intent(command, f"leave for {exit.to}", key_of(seen, exit), way_to(exit))


def walk(seen: Observation, point: Point, why: str, run: bool = False) -> Intent:
    return Intent(Command("walk", point=point, run=run), why, (seen.map, point), math.dist(seen.hero.position, point))


def travel(seen: Observation, place: str, suspended: Container[Hashable]) -> Intent | None:
    """On the world map: go in if the hero is there, and else go there."""
    ways: list[tuple[Verb, str]] = [("enter", name) for name in seen.entrances if same_name(place, name)]
    ways += (("enter", name) for name in seen.entrances if same_name(place, seen.place))
    ways += (("travel", name) for name in seen.destinations if same_name(place, name))
    for verb, name in ways:
        if (verb, name) not in suspended:
            return Intent(Command(verb, name=name), f"{verb} {name}", (verb, name), -seen.time)
    return None


def _may_run(seen: Observation) -> bool:
    """Breath is kept for a flight, wherever there is anything to flee."""
    stamina = seen.hero.stamina
    return stamina is None or stamina > STAMINA_IN_RESERVE or (stamina > 5 and not seen.hostiles)
