"""When a trip back to the shops is worth its time."""

from pilot.rpg import Item, Observation
from pilot.rpg.rules.gear import Gear, worth

BETWEEN_TRIPS = 300
MUCH_BETTER = 1.5
FEWEST_CURES = 4
"""A trip for cures waits until there is money for so many."""


class Supplies:
    def __init__(self) -> None:
        self._wares: dict[str, Item] = {}
        self._shopped_at = 0.0

    def review(self, seen: Observation) -> None:
        if seen.dialogue and seen.dialogue.wares is not None:
            self._wares |= {ware.name: ware for ware in seen.dialogue.wares}
            self._shopped_at = seen.time

    def set_out(self, seen: Observation) -> bool:
        """True when a much better weapon could be bought, or the cures have run out and could be."""
        if seen.time - self._shopped_at < BETWEEN_TRIPS or not self._wares:
            return False
        money, best = seen.hero.money or 0, Gear(seen).best_weapon
        has_cure = any(item.kind == "cure" for item in seen.inventory)
        for ware in self._wares.values():
            price = ware.price or 0
            better = ware.kind == "weapon" and ware.fit and worth(seen, ware) > best * MUCH_BETTER and price <= money
            if better or (ware.kind == "cure" and not has_cure and price * FEWEST_CURES <= money):
                self._shopped_at = seen.time
                return True
        return False
