"""A level as a grid of cells, with the lines that each step between neighbours crosses."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pilot.shooter.level import NO_SECTOR, Heights, Level, Line
from pilot.shooter.physics import HEIGHT, STEP

CELL = 24.0
SHOULDER = 12.0
"""Each step is also tried this far to either side, so that no route squeezes between bars."""
OFFSET = 0.37
"""Keeps the cells' centres off the whole numbers that lines run along."""
ROW = 1 << 13
"""A cell is `row * ROW + column`, counted from the south west of the largest possible map."""
MOST_CELLS_SEARCHED = 20_000

# Each of these costs as much as so many map units of walking.
BESIDE_LINE, BESIDE_OBSTACLE, TO_OPEN, TO_RIDE, INTO_HARM, DOWN_A_DROP = 6.0, 200.0, 40.0, 250.0, 400.0, 120.0
DIAGONAL = CELL * math.sqrt(2)


def cell_at(x: float, y: float) -> int:
    return (round((y - OFFSET) / CELL) + ROW // 2) * ROW + round((x - OFFSET) / CELL) + ROW // 2


def centre_of(cell: int) -> tuple[float, float]:
    row, column = divmod(cell, ROW)
    return (column - ROW // 2) * CELL + OFFSET, (row - ROW // 2) * CELL + OFFSET


class Passage(NamedTuple):
    """What a step costs beyond its length, and the door or lift that must be pressed first."""

    cost: float
    press: Line | None = None


FREE, SHUT = Passage(0.0), Passage(math.inf)


class Grid:
    """`barred` holds the steps that have proved impossible, whatever the map says."""

    def __init__(self, level: Level) -> None:
        self._lines, self._harmful = level.lines, set(level.harmful)
        self._crossings: dict[tuple[int, int], list[int]] = defaultdict(list)
        for step in (1, ROW):
            for aside in (-SHOULDER, 0.0, SHOULDER):
                for cell, line in _crossings(level, step, aside):
                    if line not in (crossed := self._crossings[cell, cell + step]):
                        crossed.append(line)
        self._tolls = {cell: BESIDE_LINE for step in self._crossings for cell in step}
        for x, y in level.obstacles:
            around = {cell_at(x + dx, y + dy) for dx in (-20, 0, 20) for dy in (-20, 0, 20)}
            self._tolls.update(dict.fromkeys(around, BESIDE_OBSTACLE))
        self.barred: set[tuple[int, int]] = set()

    def passage(self, here: int, there: int, heights: Heights, keys: Collection[str]) -> Passage:
        if (here, there) in self.barred:
            return SHUT
        crossed = self._crossings.get((here, there) if here < there else (there, here))
        if not crossed:
            return FREE
        cost, press, place = 0.0, None, centre_of(here)
        for index in crossed:
            line = self._lines[index]
            if line.blocks or line.back == NO_SECTOR:
                return SHUT
            from_front = line.faces(*place)
            left, entered = (line.front, line.back) if from_front else (line.back, line.front)
            rise = heights.floors[entered] - heights.floors[left]
            bottom, top = heights.opening(line)
            usable = from_front and (not line.key or line.key in keys)
            if rise > STEP:
                if not (usable and line.use == "lift"):
                    return SHUT
                cost, press = cost + TO_RIDE, line
            # The way out of a closed door is open once the way in is.
            elif heights.ceilings[entered] - bottom < HEIGHT or (top - bottom < HEIGHT and not _closed(heights, left)):
                if not (usable and line.use == "door"):
                    return SHUT
                cost, press = cost + TO_OPEN, line
            cost += DOWN_A_DROP * (rise < -STEP) + INTO_HARM * (entered in self._harmful and left not in self._harmful)
        return Passage(cost, press)

    def open_between(self, start: tuple[float, float], end: tuple[float, float], heights: Heights) -> bool:
        """Whether a straight walk meets nothing to press, fall from or be stopped by."""
        count = math.ceil(2 * math.dist(start, end) / CELL) or 1
        dx, dy = (end[0] - start[0]) / count, (end[1] - start[1]) / count
        cells = dict.fromkeys(cell_at(start[0] + i * dx, start[1] + i * dy) for i in range(count + 1))
        for here, there in pairwise(cells):
            corner = here // ROW * ROW + there % ROW
            if self._tolls.get(there) == BESIDE_OBSTACLE or any(
                self.passage(one, other, heights, ()).cost for one, other in ((here, corner), (corner, there))
            ):
                return False
        return True

    def route(
        self,
        start: int,
        prizes: Mapping[int, float],
        is_new: Callable[[int], bool],
        heights: Heights,
        keys: Collection[str],
    ) -> list[int]:
        """The cells to the goal whose cost less its prize is least. Any new cell is a goal with no prize."""
        costs, before, queue = {start: 0.0}, {start: start}, [(0.0, start)]
        unreached, tolls = dict(prizes), self._tolls
        best, goal, richest = math.inf, None, max(prizes.values(), default=0.0)
        while queue and len(costs) < MOST_CELLS_SEARCHED:
            cost, here = heapq.heappop(queue)
            if cost - richest >= best:
                break
            if cost > costs[here]:
                continue
            if here in unreached:
                if (net := cost - unreached.pop(here)) < best:
                    best, goal = net, here
                richest = max(unreached.values(), default=0.0)
            elif cost < best and here not in tolls and is_new(here):
                best, goal = cost, here
            for there, length in self._steps(here, heights, keys):
                if (total := cost + length) < costs.get(there, math.inf):
                    costs[there], before[there] = total, here
                    heapq.heappush(queue, (total, there))
        cells = [] if goal is None else [goal]
        while cells and cells[-1] != start:
            cells.append(before[cells[-1]])
        return cells[::-1]

    def bar(self, here: int, there: int) -> None:
        self.barred.add((here, there))
        self._tolls[here] = self._tolls[there] = BESIDE_OBSTACLE

    def _steps(self, here: int, heights: Heights, keys: Collection[str]) -> list[tuple[int, float]]:
        tolls, sides = self._tolls, (here + 1, here - 1, here + ROW, here - ROW)
        if here in tolls:
            return [(to, CELL + tolls.get(to, 0.0) + self.passage(here, to, heights, keys).cost) for to in sides]
        corners = (here + ROW + 1, here + ROW - 1, here - ROW + 1, here - ROW - 1)
        return [(to, CELL + tolls.get(to, 0.0)) for to in sides] + [(to, DIAGONAL) for to in corners if to not in tolls]


def _closed(heights: Heights, sector: int) -> bool:
    return heights.ceilings[sector] - heights.floors[sector] < HEIGHT


def _crossings(level: Level, step: int, aside: float) -> list[tuple[int, int]]:
    """Each cell whose `step` east or north, moved `aside`, crosses a line; and that line."""
    x1, y1, x2, y2 = (level.ends - OFFSET) / CELL
    along1, across1, along2, across2 = (x1, y1, x2, y2) if step == 1 else (y1, x1, y2, x2)
    across1, across2 = across1 - aside / CELL, across2 - aside / CELL
    first = np.ceil(np.minimum(across1, across2)).astype(int)
    counts = np.ceil(np.maximum(across1, across2)).astype(int) - first
    lines = np.repeat(np.arange(len(counts)), counts)
    tracks = np.arange(len(lines)) - np.repeat(np.cumsum(counts) - counts - first, counts)
    share = (tracks - across1[lines]) / (across2 - across1)[lines]
    places = np.floor(along1[lines] + share * (along2 - along1)[lines]).astype(int)
    cells = (places + ROW // 2) * step + (tracks + ROW // 2) * (ROW // step)
    return list(zip(cells.tolist(), lines.tolist(), strict=True))
