"""Where the hero can walk on one map. The engine's own path finder sees only a few metres ahead.

Nodes lie half a metre apart, with one ring of them just outside the map. A set of nodes is the bits of one integer,
row after row, so that a whole front of a search moves with a few shifts.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from pilot.rpg import Point

STEP = 0.5
FIRST_NODE = -0.28
"""Metres. At a quarter exactly, no node would lie in a passage one metre wide."""
Boxes = NDArray[np.float32]
"""Rows of west, north, east and south edges."""


def _bits(grid: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(grid, axis=None, bitorder="little").tobytes(), "little")


def _place(metres: float) -> float:
    return (metres - FIRST_NODE) / STEP


def clear_lines(boxes: Boxes, start: Point, ends: list[Point]) -> NDArray[np.bool_]:
    """Whether each straight line misses every box."""
    origin, tips = np.array(start), np.array(ends)
    low, high = np.minimum(tips.min(axis=0), origin), np.maximum(tips.max(axis=0), origin)
    near = boxes[
        (boxes[:, 2] >= low[0]) & (boxes[:, 0] <= high[0]) & (boxes[:, 3] >= low[1]) & (boxes[:, 1] <= high[1])
    ]
    ways = (tips - origin + 1e-9)[:, None, :]
    first, second = (near[:, :2] - origin) / ways, (near[:, 2:] - origin) / ways
    enters, leaves = np.minimum(first, second).max(axis=2), np.maximum(first, second).min(axis=2)
    return np.asarray(~((enters <= leaves) & (leaves >= 0) & (enters <= 1)).any(axis=1))


class Ground:
    """A walk may end on one of the `squares`, or outside the map, but never crosses there: those are exits."""

    def __init__(self, width: int, height: int, boxes: Boxes, squares: list[tuple[int, int]]) -> None:
        self.columns, self.rows = round(width / STEP) + 2, round(height / STEP) + 2
        self.boxes, self._squares = boxes, squares
        self._metres = [round(FIRST_NODE + place * STEP, 2) for place in range(max(self.columns, self.rows))]
        free, east, south = (np.ones((self.rows, self.columns), bool) for _ in range(3))
        places = (boxes - FIRST_NODE) / STEP
        inside = np.maximum(np.hstack((np.ceil(places[:, :2]), np.floor(places[:, 2:]) + 1)), 0).astype(int)
        for left, top, right, bottom in inside.tolist():
            free[top:bottom, left:right] = False
            east[top:bottom, max(left - 1, 0) : right] = False
            south[max(top - 1, 0) : bottom, left:right] = False
        east[:, -1] = south[-1] = False
        self._free, self._east, self._south = free.tobytes(), east.tobytes(), south.tobytes()
        self.east_bits, self.south_bits = _bits(east), _bits(south)
        inner = np.zeros_like(free)
        inner[1:-1, 1:-1] = True
        self._inner = _bits(inner)
        self._crossable: dict[tuple[tuple[int, int], ...], tuple[int, bytes]] = {}

    def point(self, node: int) -> Point:
        row, column = divmod(node, self.columns)
        return Point(self._metres[column], self._metres[row])

    def nodes_near(self, point: Point, reach: float = STEP) -> list[int]:
        """The free ones inside the map. No wall is so thin that one within the default reach lies behind it."""
        x, y, span = _place(point.x), _place(point.y), reach / STEP
        return [
            row * self.columns + column
            for row in range(max(math.ceil(y - span), 1), min(math.floor(y + span), self.rows - 2) + 1)
            for column in range(max(math.ceil(x - span), 1), min(math.floor(x + span), self.columns - 2) + 1)
            if (column - x) ** 2 + (row - y) ** 2 <= span * span and self._free[row * self.columns + column]
        ]

    def square(self, x: int, y: int) -> list[int]:
        return self.nodes_near(Point(x + 0.5, y + 0.5))

    def crossable(self, start: Point) -> tuple[int, bytes]:
        """A set of nodes, and its bytes. The hero can always walk off the square that he stands on."""
        others = tuple(square for square in self._squares if square != (int(start.x), int(start.y)))
        if others not in self._crossable:
            nodes = self._inner & ~as_set([node for square in others for node in self.square(*square)])
            self._crossable[others] = nodes, nodes.to_bytes(len(self._free) // 8 + 1, "little")
        return self._crossable[others]

    def in_the_way(self, start: Point, goal: Point) -> Boxes:
        """What a straight walk must miss."""
        ends = {(int(point.x), int(point.y)) for point in (start, goal)}
        squares = [(x, y, x + 1, y + 1) for x, y in self._squares if (x, y) not in ends]
        return np.vstack((self.boxes, squares), dtype=np.float32) if squares else self.boxes

    def neighbours(self, node: int) -> Iterator[int]:
        for step, open_ in ((1, self._east), (self.columns, self._south)):
            if open_[node]:
                yield node + step
            if node >= step and open_[node - step]:
                yield node - step


def as_set(nodes: list[int]) -> int:
    if not nodes:
        return 0
    first = min(nodes)
    return sum(1 << (node - first) for node in set(nodes)) << first


class Flood:
    """The walks from one point, found as far out as they are asked for.

    Every other wave also steps diagonally, so a length is at most a tenth short of the true one.
    """

    def __init__(self, ground: Ground, start: Point) -> None:
        self.ground, self.start = ground, start
        self._crossable, self._crossable_bytes = ground.crossable(start)
        self._front = as_set(ground.nodes_near(start) or ground.nodes_near(start, 2 * STEP))
        self._reached = [self._front]

    def length(self, goal: int, within: float = math.inf) -> float | None:
        """To the nearest of a set of nodes."""
        wave = self._wave(goal, within)
        return None if wave is None else wave * STEP

    def crosses(self, node: int) -> bool:
        return bool(self._crossable_bytes[node >> 3] >> (node & 7) & 1)

    def route(self, goal: int) -> list[Point] | None:
        if (wave := self._wave(goal, math.inf)) is None:
            return None
        ground, nodes = self.ground, [(self._reached[wave] & goal).bit_length() - 1]
        for earlier in reversed(self._reached[:wave]):
            beside = [node for node in ground.neighbours(nodes[-1]) if self.crosses(node)]
            steps = chain(
                ([node] for node in beside), ([via, node] for via in beside for node in ground.neighbours(via))
            )
            nodes += next(step for step in steps if earlier >> step[-1] & 1 and self.crosses(step[-1]))
        return [ground.point(node) for node in reversed(nodes)]

    def _wave(self, goal: int, within: float) -> int | None:
        reached = self._reached
        while goal and not reached[-1] & goal:
            if not self._front or len(reached) * STEP > within:
                return None
            self._spread()
        return bisect_left(reached, True, key=lambda nodes: nodes & goal != 0) if goal else None

    def _spread(self) -> None:
        ground, front, reached = self.ground, self._front & self._crossable, self._reached[-1]
        east, south, row = ground.east_bits, ground.south_bits, ground.columns
        across = (front & east) << 1 | (front >> 1) & east
        if len(self._reached) % 2 == 0:
            front |= across & self._crossable
        grown = reached | across | (front & south) << row | (front >> row) & south
        self._front = grown ^ reached
        self._reached.append(grown)
