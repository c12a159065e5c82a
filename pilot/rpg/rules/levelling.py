"""Claims levels, and spends what they bring."""

from collections.abc import Hashable, Iterator

from pilot.rpg import Command, Observation
from pilot.rpg.books import Shelf, same_name
from pilot.rpg.rules.intent import Intent


class Levelling:
    """It knows no skill's limit. A step that the engine does not show is not sent again until something changes."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._sheet: object = None
        self._sent: set[Hashable] = set()

    def next_step(self, seen: Observation) -> Intent | None:
        hero = seen.hero
        if not (hero.unclaimed or hero.unspent or hero.perks_on_offer):
            return None
        if (sheet := (hero.level, hero.unclaimed, hero.perks, seen.saves.loads)) != self._sheet:
            self._sheet, self._sent = sheet, set()
        return next((step for step in self._steps(seen) if step.target not in self._sent), None)

    def sent(self, intent: Intent) -> None:
        if intent.command and intent.command.verb in ("claim_level", "raise_skill", "choose_perk"):
            self._sent.add(intent.target)

    def _steps(self, seen: Observation) -> Iterator[Intent]:
        hero = seen.hero
        if hero.unclaimed:
            yield Intent(Command("claim_level"), "claim a level", "level", pressing=True)
        for perk in self._shelf.perks:
            for name in hero.perks_on_offer:
                if same_name(perk.name, name):
                    why = f"take {name} ({perk.card.cite})"
                    yield Intent(Command("choose_perk", name=name), why, name, pressing=True)
        for skill in self._skills(seen) if hero.unspent else ():
            yield Intent(
                Command("raise_skill", name=skill), f"raise {skill}", (skill, hero.skills[skill]), pressing=True
            )

    def _skills(self, seen: Observation) -> Iterator[str]:
        """Best first. A book may name a skill twice, for an early target and a later one."""
        skills, weapon = seen.hero.skills, seen.weapon
        advised = [(name, each.value) for each in self._shelf.skills for name in skills if same_name(each.skill, name)]
        first_target = dict(reversed(advised))
        held = [weapon.skill] if weapon and weapon.skill in skills else []
        own = [*held, *sorted((tag for tag in seen.hero.tags if tag in skills), key=skills.__getitem__)]
        for name, target in (*((name, first_target[name]) for name in own if name in first_target), *advised):
            if target is None or skills[name] < target:
                yield name
        yield from (name for name in (*own, *sorted(skills, key=skills.__getitem__)) if first_target.get(name) != 0)
