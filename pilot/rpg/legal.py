"""Which commands an observation allows. The seat refuses the rest by the same rules, and an engine may refuse more."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pilot.rpg.commands import ARGUMENTS, SCRATCH_SLOTS, Command, Verb
from pilot.rpg.observation import Creature, Exit, Item, Observation, Thing

IN_MODE: dict[str, tuple[Verb, ...]] = {"dialogue": ("reply",), "world_map": ("travel", "enter")}
NO_WAY = "no way leads there"

Choices = Iterable[tuple[Any, str | None]]
"""Each argument that a verb could have, and why it cannot have it now."""


def refusal(observation: Observation, command: Command) -> str | None:
    """Why a command cannot be given now, or None if it can. Any point may be tried: the engine knows the way."""
    verb, field = command.verb, ARGUMENTS.get(command.verb)
    if (reason := _verb_refusal(observation, verb)) or field == "point":
        return reason
    argument = getattr(command, field) if field else None
    if verb == "save" and argument not in SCRATCH_SLOTS:
        return f"only the slots {SCRATCH_SLOTS[0]} and {SCRATCH_SLOTS[1]} can be written"
    return dict(_CHOICES[verb](observation)).get(argument, f"{verb} cannot take {argument!r} here")


def legal_commands(observation: Observation, verb: Verb) -> list[Command]:
    """All that have this verb. The points are those of the probes."""
    if _verb_refusal(observation, verb):
        return []
    field = ARGUMENTS.get(verb)
    allowed = (argument for argument, reason in _CHOICES[verb](observation) if reason is None)
    return [Command(verb, **({field: argument} if field else {})) for argument in allowed]


def _verb_refusal(seen: Observation, verb: Verb) -> str | None:
    if verb not in seen.verbs:
        return f"this game has no {verb}"
    if verb == "load_on_death" or (verb == "reload" and seen.mode == "world_map"):
        return None
    mode = next((mode for mode, verbs in IN_MODE.items() if verb in verbs), "map")
    if mode != seen.mode:
        return f"{verb} is for the mode {mode}, and the mode is {seen.mode}"
    return "it is not the hero's turn" if seen.combat and not seen.combat.my_turn else None


def _unless(allowed: object, reason: str) -> str | None:
    return None if allowed else reason


def _way(target: Creature | Thing | Exit) -> str | None:
    return _unless(target.path is not None, NO_WAY)


def _creatures(seen: Observation, able: Callable[[Creature], bool], unable: str) -> Choices:
    for each in seen.creatures:
        yield each.id, _unless(able(each), f"{each.name} {unable}") or (None if each.in_sight else _way(each))


def _things(seen: Observation, *kinds: str) -> Choices:
    for each in seen.things:
        if each.kind in kinds:
            yield each.id, _unless(each.usable, f"nothing can be done with {each.name}") or _way(each)


def _applied(seen: Observation, items: Iterable[Item]) -> Choices:
    for each in items:
        yield each.id, _unless(each.usable, f"{each.name} cannot be used") or _unless(not seen.hero.busy, "too busy")


def _equip(seen: Observation) -> Iterator[tuple[int, str | None]]:
    for item in seen.inventory:
        reason = (
            _unless(item.slot, f"{item.name} cannot be held or worn")
            or _unless(not item.equipped, f"{item.name} is already equipped")
            or _unless(item.fit, f"the hero does not meet the requirements of {item.name}")
        )
        yield item.id, reason


def _all(arguments: Iterable[Any], reason: str | None = None) -> Choices:
    return ((argument, reason) for argument in arguments)


_CHOICES: dict[Verb, Callable[[Observation], Choices]] = {
    "walk": lambda seen: _all(probe.position for probe in seen.probes),
    "query_path": lambda seen: _all(probe.position for probe in seen.probes),
    "leave": lambda seen: ((each.id, _way(each)) for each in seen.exits),
    "attack": lambda seen: _creatures(seen, lambda each: each.can_attack, "cannot be attacked"),
    "talk": lambda seen: _creatures(seen, lambda each: each.can_talk, "will not talk"),
    "reply": lambda seen: _all(range(1, len(seen.dialogue.replies) + 1) if seen.dialogue else ()),
    "use": lambda seen: (*_things(seen, "door", "terminal", "sign", "scenery"), *_applied(seen, seen.inventory)),
    "pick_up": lambda seen: _things(seen, "item"),
    "search": lambda seen: _things(seen, "container"),
    "equip": _equip,
    "heal": lambda seen: _applied(seen, (item for item in seen.inventory if item.kind == "cure")),
    "drop": lambda seen: _all(item.id for item in seen.inventory),
    "end_turn": lambda seen: _all([None], _unless(seen.combat, "there is no fight")),
    "travel": lambda seen: _all(seen.destinations),
    "enter": lambda seen: _all(seen.entrances),
    "save": lambda seen: _all(SCRATCH_SLOTS),
    "load_on_death": lambda seen: _all(seen.saves.slots),
    "reload": lambda seen: _all([None]),
    "claim_level": lambda seen: _all([None], _unless(seen.hero.unclaimed, "there is no level to claim")),
    "raise_skill": lambda seen: _all(seen.hero.skills, _unless(seen.hero.unspent, "there are no points to spend")),
    "choose_perk": lambda seen: _all(seen.hero.perks_on_offer),
}
