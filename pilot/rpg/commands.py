"""The commands of a role-playing game."""

import math
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

SCRATCH_SLOTS = (9, 10)
"""The only slots that can be written."""
START_SLOT = 0
"""Stands for the save that the match began with, whatever the game calls it."""

Verb = Literal[
    "walk",
    "leave",
    "attack",
    "talk",
    "reply",
    "use",
    "pick_up",
    "search",
    "equip",
    "heal",
    "drop",
    "end_turn",
    "travel",
    "enter",
    "query_path",
    "save",
    "load_on_death",
    "reload",
    "claim_level",
    "raise_skill",
    "choose_perk",
]
VERBS: tuple[Verb, ...] = get_args(Verb)

ARGUMENTS: dict[Verb, str] = {
    **dict.fromkeys(("walk", "query_path"), "point"),
    **dict.fromkeys(("leave", "attack", "talk", "use", "pick_up", "search", "equip", "heal", "drop"), "target"),
    **dict.fromkeys(("reply", "save", "load_on_death"), "number"),
    **dict.fromkeys(("travel", "enter", "raise_skill", "choose_perk"), "name"),
}
"""The one argument of each verb that takes any."""


class Point(NamedTuple):
    """A place on the current map, in the game's own coordinates: metres, or the column and row of a hex."""

    x: float
    y: float


class Command(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A verb and its argument. `target` is an id from the observation, and `number` a reply's or a slot's.

    A command that must first go somewhere carries on until it is done or another such command replaces it, so
    returning None lets it run, and sending it again does no harm. `run` hurries it.
    """

    verb: Verb
    target: int | None = None
    point: Point | None = None
    number: int | None = None
    name: str | None = None
    run: bool = False

    def __post_init__(self) -> None:
        if self.verb not in VERBS:
            raise ValueError(f"there is no verb {self.verb!r}; the verbs are {', '.join(VERBS)}")
        given = [name for name in ("target", "point", "number", "name") if getattr(self, name) is not None]
        wanted = ARGUMENTS.get(self.verb)
        if given != ([wanted] if wanted else []):
            raise ValueError(f"{self.verb} takes {f'only a {wanted}' if wanted else 'no argument'}")
        if self.point is not None and not all(map(math.isfinite, self.point)):
            raise ValueError(f"a point is two finite numbers, not {self.point}")
