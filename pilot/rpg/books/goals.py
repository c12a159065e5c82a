"""What a pilot may pursue, and the facts of a situation that decide which pages it reads."""

from collections.abc import Set
from enum import StrEnum, auto


class Goal(StrEnum):
    HEAL = auto()
    EQUIP = auto()
    FIGHT = auto()
    FLEE = auto()
    END_TURN = auto()
    REPLY = auto()
    LOOT = auto()
    TALK = auto()
    USE = auto()
    LEAVE = auto()
    TRAVEL = auto()
    EXPLORE = auto()
    WAIT = auto()


class Fact(StrEnum):
    IN_COMBAT = auto()
    HOSTILE_NEAR = auto()
    WEAPON_NOT_HELD = auto()
    HURT_WITH_CURE = auto()
    IN_DIALOGUE = auto()
    SOMEONE_TO_TALK_TO = auto()
    ITEM_NEAR = auto()
    DOOR_NEAR = auto()
    EXIT_NEAR = auto()
    ON_WORLD_MAP = auto()
    ON_MAP = auto()


OFFERS: dict[Fact, tuple[Goal, ...]] = {
    Fact.IN_COMBAT: (Goal.END_TURN,),
    Fact.HOSTILE_NEAR: (Goal.FIGHT, Goal.FLEE),
    Fact.WEAPON_NOT_HELD: (Goal.EQUIP,),
    Fact.HURT_WITH_CURE: (Goal.HEAL,),
    Fact.IN_DIALOGUE: (Goal.REPLY,),
    Fact.SOMEONE_TO_TALK_TO: (Goal.TALK,),
    Fact.ITEM_NEAR: (Goal.LOOT,),
    Fact.DOOR_NEAR: (Goal.USE,),
    Fact.EXIT_NEAR: (Goal.LEAVE,),
    Fact.ON_WORLD_MAP: (Goal.TRAVEL,),
    Fact.ON_MAP: (Goal.EXPLORE,),
}
"""The goals that each fact makes applicable."""


def offered(facts: Set[Fact]) -> frozenset[Goal]:
    return frozenset(goal for fact in facts for goal in OFFERS[fact])
