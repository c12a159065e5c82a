"""The world as far as the hero has seen it: how its maps join, and what is left to explore on each."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable
from typing import NamedTuple

from pilot.rpg import Exit, Observation, Point
from pilot.rpg.books import Step, same_name
from pilot.rpg.rules.intent import Key, key_of, way_to

CELL = 8
"""Steps. To have stood in a square of this size is to have explored it."""


class Gate(NamedTuple):
    """An exit that could be reached. One that only a book tells of has no `key`."""

    key: Key | None
    to: str
    to_map: str | None


def _cell(point: Point) -> tuple[int, int]:
    return int(point.x // CELL), int(point.y // CELL)


class Chart:
    """One map may fall into parts that no walk joins, so the ways on are kept by the way in."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self._told: dict[str, list[Gate]] = defaultdict(list)
        for step in steps:
            if step.kind == "go" and step.place and step.target:
                self._told[step.place].append(Gate(None, step.target, None))
                self._told[step.target].append(Gate(None, step.place, None))
        self._after: dict[Hashable, list[Gate]] = {}
        self._on_map: dict[str, dict[Key, Gate]] = defaultdict(dict)
        self._unexplored: dict[str, dict[tuple[int, int], Point]] = defaultdict(dict)
        self._explored: dict[str, set[tuple[int, int]]] = defaultdict(set)
        self._map = ""
        self._leaving_by: Hashable = None
        self.entrance: Hashable = None
        self.last_visit: dict[str, float] = {}
        """By the place's name."""

    def review(self, seen: Observation, loaded: bool) -> None:
        if loaded or seen.map != self._map:
            self._map, self.entrance = seen.map, None if loaded else self._leaving_by
        self.last_visit[seen.place] = seen.time
        gates = {key: Gate(key, each.to, each.to_map) for key, each in _open_exits(seen)}
        self._on_map[seen.map] |= gates
        if self.entrance and seen.mode == "map":
            self._after[self.entrance] = list(gates.values())
        explored, unexplored = self._explored[seen.map], self._unexplored[seen.map]
        self.cross_off(seen, seen.hero.position)
        for probe in seen.probes:
            if (cell := _cell(probe.position)) not in explored:
                unexplored.setdefault(cell, probe.position)

    def head_for(self, exit: Hashable) -> None:
        self._leaving_by = exit

    def cross_off(self, seen: Observation, point: Point) -> None:
        self._explored[seen.map].add(_cell(point))
        self._unexplored[seen.map].pop(_cell(point), None)

    def forget_explored(self, seen: Observation) -> None:
        self._explored[seen.map].clear()

    def frontier(self, seen: Observation, heading_for: Point | None, near: Point) -> Point | None:
        """Of the squares not yet stood in, the one already chosen, or else the nearest."""
        unexplored = self._unexplored[seen.map]
        if heading_for and unexplored.get(_cell(heading_for)) == heading_for:
            return heading_for
        return min(unexplored.values(), key=lambda point: math.dist(point, near), default=None)

    def way(
        self,
        seen: Observation,
        arrives: Callable[[Gate], bool],
        shut: Container[Hashable],
        shunned: Callable[[str], bool] = lambda place: False,
    ) -> Exit | None:
        """The exit that begins the journey over the fewest maps."""
        exits = sorted(_open_exits(seen), key=lambda found: way_to(found[1]))
        queue = deque((Gate(key, each.to, each.to_map), each) for key, each in exits)
        passed = set()
        while queue:
            gate, first = queue.popleft()
            if gate not in passed and gate.key not in shut and not shunned(gate.to):
                if arrives(gate):
                    return first
                passed.add(gate)
                queue += ((onward, first) for onward in self._beyond(gate))
        return None

    def _beyond(self, gate: Gate) -> Iterable[Gate]:
        if gate.key in self._after:
            return self._after[gate.key]
        if gate.to_map in self._on_map:
            return self._on_map[gate.to_map].values()
        return [each for place, gates in self._told.items() if same_name(place, gate.to) for each in gates]


def _open_exits(seen: Observation) -> list[tuple[Key, Exit]]:
    return [(key_of(seen, each), each) for each in seen.exits if each.path is not None]
