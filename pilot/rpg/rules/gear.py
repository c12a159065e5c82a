"""What to hold, wear, pick up, buy and drop, by the engine's own numbers."""

from pilot.rpg import Command, Item, Observation
from pilot.rpg.rules.intent import Intent

CLEARLY_BETTER = 1.05
SPARE_WEAPONS = 2
"""Weapons wear out."""
SPARE_SHARE = 0.4
"""Of the money, the most for a weapon that is no great gain. One that is three times as good may take it all."""
ARMOUR_PRICE = 20
"""The most that is paid for a point of armour."""
CURES_IN_RESERVE = 3
"""Times the hero's full health."""


def worth(seen: Observation, item: Item) -> float:
    """Armour's protection, or a weapon's damage in a unit of time, weighted by the hero's skill with it."""
    if item.kind != "weapon":
        return item.armour or 0
    if item.rounds == 0:
        return 0
    if not item.damage:
        return 1  # where the engine gives no numbers, any weapon beats bare hands, and none beats another
    skill = seen.hero.skills.get(item.skill or "", 1)
    return sum(item.damage) / 2 * max(skill, 1) / (item.attack_points or item.attack_seconds or 1)


class Gear:
    """The hero's belongings at one decision."""

    def __init__(self, seen: Observation) -> None:
        self._seen = seen
        self._worn = {item.slot: worth(seen, item) for item in seen.inventory if item.equipped}
        self._weapons = sorted(worth(seen, item) for item in seen.inventory if item.kind == "weapon" and item.fit)

    @property
    def best_weapon(self) -> float:
        return max(self._weapons, default=0)

    def upgrades(self) -> list[Intent]:
        """Weapons first, and the best of them first."""
        seen = self._seen
        better = [item for item in seen.inventory if not item.equipped and item.fit and self._improves(item)]
        better.sort(key=lambda item: (item.kind != "weapon", -worth(seen, item)))
        return [Intent(Command("equip", target=item.id), f"equip {item.name}", ("equip", item.name)) for item in better]

    def wants(self, item: Item) -> bool:
        if item.kind == "weapon":
            spare = len(self._weapons) <= SPARE_WEAPONS or worth(self._seen, item) > self._weapons[-SPARE_WEAPONS - 1]
            return spare and worth(self._seen, item) > 0 and (item.fit or self._improves(item))
        if item.kind == "armour":
            return item.fit and self._improves(item)
        if item.kind == "ammunition":
            return any(each.rounds is not None for each in self._seen.inventory)
        return item.kind != "other"

    def purchase(self, wares: list[Item]) -> int | None:
        """The place of the best buy: a better weapon or a spare for the best, then cures, then cheap armour."""
        seen, best = self._seen, self.best_weapon
        spares = sum(each * 1.5 > best for each in self._weapons) - 1
        money = seen.hero.money or 0
        reserve = sum(item.count * (item.heals or 0) for item in seen.inventory)

        def appeal(ware: Item) -> tuple[int, float]:
            price, value = max(ware.price or 0, 1), worth(seen, ware) if ware.fit else 0
            if ware.kind == "weapon" and value > best * (CLEARLY_BETTER if spares >= SPARE_WEAPONS else 0.8):
                share_of_purse = max((value / max(best, 1) - 1) / 2, SPARE_SHARE)
                return (4 if value > best * CLEARLY_BETTER else 2) * (price <= share_of_purse * money), value
            if ware.kind == "cure" and ware.heals and reserve < CURES_IN_RESERVE * seen.hero.max_health:
                return 3, min(ware.heals, seen.hero.max_health * 0.65) / price
            gain = value - max((worth(seen, item) for item in seen.inventory if item.slot == ware.slot), default=0)
            wanted = ware.kind == "armour" and self._improves(ware) and price < gain * ARMOUR_PRICE
            return (1, gain / price) if wanted else (0, 0)

        place = max(range(len(wares)), key=lambda place: appeal(wares[place]), default=None)
        return place if place is not None and appeal(wares[place])[0] else None

    def junk(self) -> Item | None:
        """The gear that would be missed least."""
        spare = [item for item in self._seen.inventory if item.slot and not item.equipped]
        return min(spare, key=lambda item: (item.kind == "weapon", worth(self._seen, item)), default=None)

    def _improves(self, item: Item) -> bool:
        if item.slot == "shield" and self._seen.weapon and self._seen.weapon.two_handed:
            return False
        return item.slot is not None and worth(self._seen, item) > self._worn.get(item.slot, 0) * CLEARLY_BETTER
