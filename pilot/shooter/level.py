"""A level's lines and sectors, and the rays that cross them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Point = tuple[float, float, float]
Use = Literal["", "door", "lift", "switch", "exit"]
NO_SECTOR = -1


class Line(Struct, frozen=True, array_like=True):
    """`front` is the sector on its right and `back` the one on its left, which for a wall is `NO_SECTOR`.

    A line that `blocks` stops walking but not sight. `use` is what pressing on its front does, and `key` the
    colour of the key that this takes, if any. A door is the sector behind its line.
    """

    x1: float
    y1: float
    x2: float
    y2: float
    front: int
    back: int
    blocks: bool = False
    use: Use = ""
    key: str = ""

    def faces(self, x: float, y: float) -> bool:
        return (x - self.x1) * (self.y2 - self.y1) > (y - self.y1) * (self.x2 - self.x1)


class Heights(Struct, frozen=True):
    """Each sector's floor and ceiling. They change as doors and lifts move."""

    floors: list[float]
    ceilings: list[float]

    def opening(self, line: Line) -> tuple[float, float]:
        """The bottom and top of the gap between a line's two sectors."""
        return (
            max(self.floors[line.front], self.floors[line.back]),
            min(self.ceilings[line.front], self.ceilings[line.back]),
        )


class Level(Struct, frozen=True, dict=True):
    """`harmful` lists the sectors whose floor hurts, and `obstacles` the places of pillars, trees and barrels."""

    name: str
    lines: list[Line]
    harmful: list[int] = []
    obstacles: list[tuple[float, float]] = []

    @cached_property
    def ends(self) -> NDArray[np.float64]:
        """Four rows: every line's x1, y1, x2 and y2."""
        ends = np.array([(line.x1, line.y1, line.x2, line.y2) for line in self.lines], np.float64)
        return np.ascontiguousarray(ends.reshape(-1, 4).T)

    @cached_property
    def _bounds(self) -> NDArray[np.float64]:
        return np.vstack([np.minimum(self.ends[:2], self.ends[2:]), np.maximum(self.ends[:2], self.ends[2:])])

    def clear(self, heights: Heights, start: Point, goals: Sequence[Point]) -> list[bool]:
        """For each goal, whether the straight ray from `start` meets no wall, ledge or lintel."""
        if not goals:
            return []
        x, y, z = start
        xs, ys, zs = zip(*goals, strict=True)
        west, south, east, north = self._bounds
        (near,) = np.nonzero(
            (west <= max(x, *xs)) & (east >= min(x, *xs)) & (south <= max(y, *ys)) & (north >= min(y, *ys))
        )
        x1, y1, x2, y2 = self.ends[:, near] - ((x,), (y,), (x,), (y,))
        dx, dy = np.array(xs)[:, None] - x, np.array(ys)[:, None] - y
        first, second = dx * y1 - dy * x1, dx * y2 - dy * x2
        rays, lines = np.nonzero((first > 0) != (second > 0))
        along = (x1 * y2 - y1 * x2)[lines] / (second[rays, lines] - first[rays, lines])
        between = (along > 0) & (along < 1)
        clear = [True] * len(goals)
        crossings = zip(rays[between].tolist(), near[lines[between]].tolist(), along[between].tolist(), strict=True)
        for ray, index, share in crossings:
            if clear[ray]:
                line = self.lines[index]
                bottom, top = (0.0, 0.0) if line.back == NO_SECTOR else heights.opening(line)
                clear[ray] = bottom < z + share * (zs[ray] - z) < top
        return clear
