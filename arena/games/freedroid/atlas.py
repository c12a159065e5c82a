"""What stays the same until the next load: the kinds of obstacle, the maps, and the teleports between them."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games.freedroid import layout as at
from arena.games.freedroid.engine import Engine
from pilot.rpg.observation import ThingKind

KINDS: dict[str, ThingKind] = {"chest": "container", "barrel": "container", "terminal": "terminal", "sign": "sign"}
EVENTS = "events.dat"
TRIGGER = re.compile(
    r'^Name=_?"(?P<name>[^"]*)"\s*^Trigger at label="(?P<label>[^"]*)"(?P<options>[^*]*?)<LuaCode>'
    r'(?:(?!</LuaCode>).)*?\bteleport\("(?P<to>[^"]*)"\)',
    re.MULTILINE | re.DOTALL,
)


class Fixture(NamedTuple):
    """A kind of obstacle that a pilot is told of. `act` is the function that a click on it calls."""

    name: str
    kind: ThingKind
    act: int
    locked: bool
    common: bool


class Teleport(NamedTuple):
    """`to` is a level's number, or None if the game does not tell a player where it leads."""

    square: tuple[int, int]
    to: int | None


class ObstacleTypes:
    """Arrays by type, with a last row that stands for an empty place in a map's list."""

    def __init__(self, engine: Engine) -> None:
        types = engine.array(at.OBSTACLE_TYPE, engine.address("obstacle_map"))
        self.edges = np.array([*((t.west, t.north, t.east, t.south) for t in types), (0, 0, 0, 0)], np.float32)
        self.solid = np.array([*(t.shape != at.NO_SHAPE and not t.flags & at.WALKABLE for t in types), False])
        self.opaque = np.array([*(bool(t.flags & at.BLOCKS_VISION) for t in types), False])
        found = {number: _fixture(engine, each) for number, each in enumerate(types)}
        self.fixtures = {number: fixture for number, fixture in found.items() if fixture}
        # Types that differ in nothing that matters here, such as the frames of a door, share a number.
        alike: dict[Any, int] = {}
        traits = [(self.solid[n] and tuple(self.edges[n]), found.get(n)) for n in range(len(types) + 1)]
        self.likeness = np.array([alike.setdefault(each, len(alike)) for each in traits], np.int16)
        self.matters = np.array([bool(solid or fixture) for solid, fixture in traits])


def _fixture(engine: Engine, obstacle_type: Any) -> Fixture | None:
    if action := engine.text(obstacle_type.action):
        name = engine.text(obstacle_type.label) or action.title()
        return Fixture(name, KINDS[action], obstacle_type.act, locked=False, common=action in ("barrel", "sign"))
    image = engine.text(engine.pointer(obstacle_type.images)) if obstacle_type.images else ""
    if match := re.search(r"_(?:double)?door_(un)?locked", image):
        return Fixture("Door", "door", 0, locked=not match[1], common=True)
    return None


class Atlas:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        start, size = engine.address("data_dirs"), engine.size("data_dirs")
        paths = range(start + at.DATA_FOLDER_PATH, start + size, at.DATA_FOLDER_SIZE)
        self._folder_at = next(path for path in paths if Path(engine.text(path), EVENTS).is_file())
        self._folder = engine.text(self._folder_at)
        ship = engine.read(engine.address("curShip") + at.SHIP_LEVELS, 8 * at.MOST_LEVELS)
        self.addresses: list[int] = np.frombuffer(ship, "<u8").tolist()

    def is_current(self) -> bool:
        """Each act of the story has its own maps, in its own folder."""
        return self._engine.text(self._folder_at) == self._folder

    def key(self, level: int) -> str:
        return f"{Path(self._folder).name}/{level}"

    def level(self, level: int) -> Any:
        return self._engine.get(at.LEVEL, self.addresses[level])

    def name(self, level: int) -> str:
        return self._engine.text(self.level(level).name)

    def obstacles(self, level: int) -> NDArray[Any]:
        kind = np.dtype(at.OBSTACLE)  # type: ignore[call-overload]
        memory = self._engine.read(self.addresses[level] + at.LEVEL_OBSTACLES, at.MOST_OBSTACLES * kind.itemsize)
        return np.frombuffer(memory, kind)

    def teleports(self, level: int) -> list[Teleport]:
        found = {}
        for trigger in self._triggers:
            start, end = self._labels.get(trigger["label"]), self._labels.get(trigger["to"])
            if start and end and start[0] == level:
                found[start[1]] = Teleport(start[1], end[0] if "Silent=0" in trigger["options"] else None)
        return list(found.values())

    @cached_property
    def _labels(self) -> dict[str, tuple[int, tuple[int, int]]]:
        engine = self._engine
        return {
            engine.text(label.name): (level, (label.x, label.y))
            for level, address in enumerate(self.addresses)
            if address
            for label in engine.array(at.LABEL, address + at.LEVEL_LABELS)
        }

    @cached_property
    def _triggers(self) -> list[re.Match[str]]:
        """The engine does not export its list, so they come from the file that it read."""
        return list(TRIGGER.finditer(Path(self._folder, EVENTS).read_text("utf-8", errors="replace")))
