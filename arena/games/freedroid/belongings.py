"""Items, on the ground and on the hero."""

from functools import cache
from typing import Any

from msgspec.structs import replace

from arena.games.freedroid import layout as at
from arena.games.freedroid.engine import Engine
from pilot.rpg import Item
from pilot.rpg.observation import ItemKind

CARRIED_IDS = 400_000


class Belongings:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._start = engine, engine.address("Me") + at.CARRIED
        count = engine.get(at.INTEGER, engine.address("Number_Of_Item_Types")).value
        self._types = engine.row(at.ITEM_TYPE, engine.pointer("ItemMap"), count)
        self._text = cache(engine.text)
        self._ammunition = {self._text(each.ammunition) for each in self._types}
        self._known: tuple[Any, list[Item]] = (None, [])

    def address(self, id: int) -> int:
        return self._start + (id - CARRIED_IDS) * at.ITEM.size

    def inventory(self, hero: Any) -> list[Item]:
        """The same list as before, if nothing has changed."""
        memory = self._engine.read(self._start, (at.CARRIED_ITEMS + at.WORN_ITEMS) * at.ITEM.size)
        facts = (memory, hero.strength, hero.dexterity, hero.cooling, hero.max_health)
        if facts != self._known[0]:
            places = enumerate(range(0, len(memory), at.ITEM.size))
            held = {place: item for place, offset in places if (item := at.ITEM.unpack(memory, offset)).type >= 0}
            items = []
            for place, each in held.items():
                item = self.describe(CARRIED_IDS + place, each, hero)
                wanted = self._text(self._types[each.type].ammunition)
                spare = sum(other.count for other in held.values() if self._text(self._types[other.type].id) == wanted)
                rounds = None if item.rounds is None else item.rounds + spare
                items.append(replace(item, equipped=place >= at.CARRIED_ITEMS, rounds=rounds))
            self._known = (facts, items)
        return self._known[1]

    def describe(self, id: int, item: Any, hero: Any) -> Item:
        spec = self._types[item.type]
        key, slot = self._text(spec.id), at.SLOTS.get(spec.slot)
        plain = Item(
            id,
            self._text(spec.name) or key,
            self._kind(key, slot),
            item.count,
            slot,
            usable=bool(spec.use),
            fit=hero.strength >= spec.strength and hero.dexterity >= spec.dexterity and hero.cooling >= spec.cooling,
        )
        if plain.kind == "weapon":
            return replace(
                plain,
                damage=(item.least_damage, item.least_damage + item.damage_range),
                attack_seconds=round(spec.attack_seconds, 3),
                ranged=not spec.melee,
                two_handed=bool(spec.two_handed),
                rounds=item.loaded if spec.ammunition else None,
                skill="strength" if spec.melee else "dexterity",
            )
        if plain.kind == "armour":
            return replace(plain, armour=item.armour)
        return replace(plain, heals=at.CURES[key] or hero.max_health) if plain.kind == "cure" else plain

    def _kind(self, key: str, slot: str | None) -> ItemKind:
        if slot:
            return "weapon" if slot == "hand" else "armour"
        if key in at.CURES:
            return "cure"
        return "money" if key == at.MONEY else "ammunition" if key in self._ammunition else "other"
