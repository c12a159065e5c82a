"""A trader's counter, put to the pilot as a dialogue whose replies buy things."""

from msgspec.structs import replace

from arena.games.freedroid import layout as at
from arena.games.freedroid.engine import Engine
from arena.games.freedroid.world import World
from pilot.rpg import Dialogue, Item

WARE_IDS = 500_000
LEAVE = "Leave the shop"


class Shop:
    """`trader` is the address of the name of the trader's script."""

    def __init__(self, engine: Engine, world: World, trader: int) -> None:
        self._engine, self._world, self._trader = engine, world, engine.ask_pointer("npc_get", trader)

    def dialogue(self, speaker: str) -> Dialogue:
        wares = self._affordable()
        return Dialogue(speaker, "", [*(f"Buy {ware.name} for {ware.price}" for ware in wares), LEAVE], wares)

    def buy(self, number: int) -> bool:
        """One of the ware, on the terms of the screen's own button. False for the reply that leaves."""
        engine, wares = self._engine, self._affordable()
        if number > len(wares):
            return False
        ware = wares[number - 1]
        address, bought = self._stock()[ware.id - WARE_IDS], engine.ask_pointer("MyMalloc", at.ITEM.size)
        engine.ask([("CopyItem", address, bought)])
        engine.set(at.ITEM, bought, count=1)
        engine.set(at.HERO, self._world.me, money=self._world.hero.money - (ware.price or 0))
        engine.ask([("give_item", bought)])
        if ware.count > 1:
            engine.set(at.ITEM, address, count=ware.count - 1)
        else:
            engine.ask([("npc_inventory_delete_item", self._trader, ware.id - WARE_IDS)])
        return True

    def _stock(self) -> range:
        start, count = self._engine.get(at.ARRAY, self._trader + at.TRADER_STOCK) if self._trader else (0, 0)
        return range(start, start + count * at.ITEM.size, at.ITEM.size)

    def _affordable(self) -> list[Item]:
        engine, hero, stock = self._engine, self._world.hero, self._stock()
        prices = engine.ask([("calculate_item_buy_price", address) for address in stock])
        return [
            replace(self._world.belongings.describe(WARE_IDS + place, engine.get(at.ITEM, address), hero), price=price)
            for place, (address, price) in enumerate(zip(stock, prices, strict=True))
            if price <= hero.money
        ]
