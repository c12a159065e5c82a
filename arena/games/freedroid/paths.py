"""The lengths of the walks from where the hero stands, measured as cheaply as a decision allows."""

import math
from collections.abc import Hashable

from arena.games.freedroid.ground import Flood, Ground, as_set
from pilot.rpg import Point

NEAR = 16
"""Shorter walks are measured anew at each decision."""
STALE = 4
"""Longer ones are measured from a point that lies up to this far back."""
GRAIN = 8
"""Points within one such part of a metre count as one."""
MOST_SPOTS = 4096


class Paths:
    def __init__(self, ground: Ground, start: Point) -> None:
        self._ground = ground
        self._spots: dict[tuple[int, int], int] = {}
        self.flood = self._far = Flood(ground, start)
        self._far_lengths: dict[Hashable, float | None] = {}

    def move_to(self, start: Point) -> None:
        if start != self.flood.start:
            self.flood = Flood(self._ground, start)

    def spot(self, point: Point) -> int:
        """The nodes at which one stands at a point."""
        key = _grain(point)
        if key not in self._spots:
            if len(self._spots) == MOST_SPOTS:
                self._spots.clear()
            middle = Point((key[0] + 0.5) / GRAIN, (key[1] + 0.5) / GRAIN)
            self._spots[key] = as_set(self._ground.nodes_near(middle))
        return self._spots[key]

    def catch_up(self) -> None:
        """Call this before asking for lengths."""
        if self.flood.length(self.spot(self._far.start), within=STALE) is None:
            self._far, self._far_lengths = self.flood, {}

    def to_point(self, point: Point, distance: float) -> float | None:
        key = _grain(point)
        if distance > NEAR and key in self._far_lengths:
            return self._far_lengths[key]
        return self.to_nodes(key, self.spot(point), distance)

    def to_nodes(self, key: Hashable, nodes: int, distance: float = 0) -> float | None:
        """`key` names the nodes, and `distance` is no more than that to the nearest of them."""
        if distance <= NEAR and (length := self.flood.length(nodes, within=NEAR)) is not None:
            return length
        if key not in self._far_lengths:
            self._far_lengths[key] = self._far.length(nodes)
        return self._far_lengths[key]


def _grain(point: Point) -> tuple[int, int]:
    return math.floor(point.x * GRAIN), math.floor(point.y * GRAIN)
