"""One way of pursuing a goal."""

from collections.abc import Hashable
from typing import NamedTuple

from pilot.rpg import Command, Creature, Exit, Observation, Thing
from pilot.rpg.books import Goal

DISCRETIONARY = (Goal.LOOT, Goal.TALK, Goal.USE, Goal.LEAVE, Goal.EXPLORE)
"""The goals on which the cards vote, in the order that holds without votes."""

Key = tuple[str, int, int]


class Intent(NamedTuple):
    """`target` names what it is after, and `remaining` shrinks as long as it is getting there.

    One that is `pressing` comes before the discretionary goals.
    """

    command: Command | None
    why: str
    target: Hashable = None
    remaining: float = 0
    pressing: bool = False


Intents = dict[Goal, Intent | None]
"""The goals that apply. None marks one that cannot be carried out."""


def key_of(seen: Observation, target: Creature | Thing | Exit) -> Key:
    """It lasts longer than an id, which a game may give to the next thing that falls."""
    if isinstance(target, Creature):
        return seen.map, target.id, -1
    return seen.map, round(target.position.x * 100), round(target.position.y * 100)


def way_to(target: Creature | Thing | Exit) -> float:
    return target.distance if target.path is None else target.path
