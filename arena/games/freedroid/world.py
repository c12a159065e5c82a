"""Reads the hero and his surroundings out of the stopped engine."""

import math
import struct
from functools import cache
from typing import Any

from arena.games.freedroid import layout as at
from arena.games.freedroid.atlas import Atlas, ObstacleTypes
from arena.games.freedroid.belongings import Belongings
from arena.games.freedroid.engine import Engine
from arena.games.freedroid.paths import NEAR, Paths
from arena.games.freedroid.scene import Scene, apart
from arena.games.freedroid.screens import plain
from pilot.rpg import Creature, Exit, Point, Probe, Quest, Thing

FIXTURE_IDS, ITEM_IDS, EXIT_IDS = 100_000, 200_000, 300_000
SIGHT = 7
"""How far the engine lets a player see along either axis, on our screen."""
COMMON_WITHIN = 12
"""Doors, barrels and signs are too many to list from farther off."""
AT_ELBOW = 1.2
"""The engine can squeeze the hero in among barrels, where we know no way out but to smash one."""
PROBES = [(r * math.cos(turn * math.tau / 8), r * math.sin(turn * math.tau / 8)) for r in (4, 12) for turn in range(8)]


def place_of(record: Any) -> Point:
    return Point(round(record.x, 2), round(record.y, 2))


class World:
    """`refresh` reads the hero, and the map if it has changed. The other methods go by that reading."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self.me = engine, engine.address("Me")
        self._types = ObstacleTypes(engine)
        self.belongings = Belongings(engine)
        self._bots: dict[int, tuple[int, Any]] | None = None
        self._model = cache(self._read_model)
        self.forget()

    def forget(self) -> None:
        """After a load, everything lies at another address."""
        self._atlas = Atlas(self._engine)
        self._quests: tuple[bytes, list[Quest]] = (b"", [])
        self._read_hero()
        self._enter()

    def forget_names(self) -> None:
        """A dialogue may have changed them."""
        self._name = cache(self._engine.text)

    def refresh(self) -> None:
        self._read_hero()
        if not self._atlas.is_current():
            self.forget()
        elif self.hero.level != self.scene.level or not self.scene.is_current():
            self._enter()
        self.paths.move_to(self.position)

    def bots(self) -> dict[int, tuple[int, Any]]:
        """The address and record of each living creature on the map, by id."""
        if self._bots is None:
            head = self._engine.address("level_bots_head") + self.scene.level * at.LIST_HEAD_SIZE
            self._bots, link = {}, self._engine.pointer(head)
            while link != head:
                bot = self._engine.get(at.BOT, link - at.BOT_LINK)
                self._bots[bot.id], link = (link - at.BOT_LINK, bot), bot.next
        return self._bots

    def floor_items(self) -> dict[int, tuple[int, Any]]:
        start, count = self._engine.get(at.ARRAY, self.scene.address + at.LEVEL_ITEMS)
        items = enumerate(self._engine.row(at.ITEM, start, count))
        return {ITEM_IDS + index: (start + index * at.ITEM.size, item) for index, item in items if item.type >= 0}

    def creatures(self, fights_at_range: bool) -> list[Creature]:
        engine, hero, bots = self._engine, self.hero, self.bots()
        close = [id for id, (_, bot) in bots.items() if max(abs(bot.x - hero.x), abs(bot.y - hero.y)) <= SIGHT]
        factions = list({bot.faction for _, bot in bots.values()})
        answers = engine.ask(
            [("IsVisible", bots[id][0] + at.BOT_POSITION) for id in close]
            + [("is_friendly", faction, at.OWN_FACTION) for faction in factions]
        )
        visible, friendly = (
            dict(zip(close, answers, strict=False)),
            dict(zip(factions, answers[len(close) :], strict=True)),
        )
        creatures = []
        for id, (_, bot) in sorted(bots.items()):
            position, hostile, (model, max_health) = place_of(bot), not friendly[bot.faction], self._model(bot.type)
            distance = apart(self.position, position)
            creatures.append(
                Creature(
                    id,
                    self._name(bot.name),
                    position,
                    distance,
                    self.paths.to_point(position, distance),
                    hostile,
                    in_sight=bool(visible.get(id)),
                    can_talk=not hostile,
                    can_attack=hostile,
                    kind=model,
                    health=round(bot.health, 1),
                    max_health=max_health,
                    hit_chance=None if fights_at_range else round(hero.to_hit / 101, 2),
                )
            )
        return creatures

    def things(self) -> list[Thing]:
        things = []
        for id, (_, record) in self.floor_items().items():
            item, position = self.belongings.describe(id, record, self.hero), place_of(record)
            distance = apart(self.position, position)
            things.append(
                Thing(id, item.name, "item", position, distance, self.paths.to_point(position, distance), item=item)
            )
        for index, (fixture, position) in self.scene.fixtures.items():
            if not fixture.common or math.dist(self.position, position) <= COMMON_WITHIN:
                name, kind, act, locked, _ = fixture
                distance = apart(self.position, position)
                path = self.paths.to_nodes(index, self.scene.stand(index), distance - 3)
                if path is None and kind == "container" and distance <= AT_ELBOW:
                    path = 0.0
                things.append(Thing(FIXTURE_IDS + index, name, kind, position, distance, path, bool(act), locked))
        return things

    def exits(self) -> list[Exit]:
        """Of the gaps in one edge of the map: all that can be reached, or else the nearest."""
        exits = []
        sides: dict[str, Exit] = {}
        for index, way in enumerate(self.scene.ways):
            distance, path = apart(self.position, way.position), self.paths.to_nodes(EXIT_IDS + index, way.nodes)
            each = Exit(EXIT_IDS + index, way.to, way.position, distance, path, way.to_map)
            if path is not None or way.side is None:
                exits.append(each)
            if way.side:
                sides[way.side] = min(sides.get(way.side, each), each, key=lambda e: (e.path is None, e.distance))
        return exits + [each for each in sides.values() if each.path is None]

    def probes(self) -> list[Probe]:
        ground, flood, probes = self.scene.ground, self.paths.flood, []
        for east, south in PROBES:
            nodes = ground.nodes_near(Point(self.position.x + east, self.position.y + south))
            if nodes and flood.crosses(nodes[0]) and (path := flood.length(1 << nodes[0], NEAR)):
                probes.append(Probe(ground.point(nodes[0]), path))
        return probes

    def quests(self) -> list[Quest]:
        engine = self._engine
        memory = engine.read(self.hero.quests, self.hero.quest_count * at.QUEST.size)
        if memory != self._quests[0]:
            records = (at.QUEST.unpack(memory, offset) for offset in range(0, len(memory), at.QUEST.size))
            quests = [
                Quest(
                    engine.text(each.name),
                    "failed" if each.failed else "done" if each.done else "open",
                    [plain(engine.text(entry)) for (entry,) in struct.iter_unpack("Q", each.diary) if entry],
                )
                for each in records
                if each.given
            ]
            self._quests = (memory, quests)
        return self._quests[1]

    def _read_hero(self) -> None:
        self.hero = self._engine.get(at.HERO, self.me)
        self.position = place_of(self.hero)
        self._bots = None

    def _enter(self) -> None:
        self.scene = Scene(self._atlas, self._types, self.hero.level)
        self.paths = Paths(self.scene.ground, self.position)
        self.forget_names()

    def _read_model(self, number: int) -> tuple[str, float]:
        model = self._engine.get(at.BOT_TYPE, self._engine.pointer("Droidmap") + number * at.BOT_TYPE.size)
        return self._engine.text(model.name), round(model.max_health, 1)
