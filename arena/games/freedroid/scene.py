"""One map as it now stands: its ground, its exits, and the obstacles that a pilot is told of."""

import math
from functools import cached_property
from itertools import compress, groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.games.display import Board, Shape
from arena.games.freedroid.atlas import Atlas, Fixture, ObstacleTypes
from arena.games.freedroid.ground import Boxes, Ground, as_set, clear_lines
from pilot.rpg import Point

MARGIN = 0.06
"""Round every obstacle. It is a little more than the engine keeps, so the engine accepts our straight lines."""
ARM = 0.75
"""From the edge of an obstacle to where the hero may stand to use it."""


class Way(NamedTuple):
    """An exit. `side` is the edge of the map that it lies on, if any."""

    position: Point
    nodes: int
    to: str
    to_map: str | None
    side: str | None = None


class Placed(NamedTuple):
    fixture: Fixture
    position: Point


class Scene:
    def __init__(self, atlas: Atlas, types: ObstacleTypes, level: int) -> None:
        self._atlas, self._types, self.level = atlas, types, level
        self.key, self.name, self.address = atlas.key(level), atlas.name(level), atlas.addresses[level]
        self._info, self._obstacles = atlas.level(level), atlas.obstacles(level)
        self._signature = self._sign(self._obstacles)
        self._teleports = atlas.teleports(level)
        self._stands: dict[int, int] = {}
        self._sides = {
            side: to for side in ("north", "south", "east", "west") if (to := getattr(self._info, side)) >= 0
        }
        boxes = np.vstack([self._boxes(self._obstacles), *map(self._boxes_beyond, self._sides)])
        self.ground = Ground(self._info.width, self._info.height, boxes, [each.square for each in self._teleports])
        self.fixtures = {
            index: Placed(types.fixtures[kind], Point(round(x, 2), round(y, 2)))
            for index, (kind, x, y) in enumerate(self._obstacles.tolist())
            if kind in types.fixtures
        }

    def is_current(self) -> bool:
        return self._sign(self._atlas.obstacles(self.level)) == self._signature

    @cached_property
    def ways(self) -> list[Way]:
        atlas, ground, ways = self._atlas, self.ground, []
        for (x, y), to in self._teleports:
            name, key = ("somewhere", None) if to is None else (atlas.name(to), atlas.key(to))
            ways.append(Way(Point(x + 0.5, y + 0.5), as_set(ground.square(x, y)), name, key))
        for side, to in self._sides.items():
            for nodes in self._gaps(side):
                ways.append(
                    Way(ground.point(nodes[len(nodes) // 2]), as_set(nodes), atlas.name(to), atlas.key(to), side)
                )
        return ways

    def stand(self, index: int) -> int:
        """The nodes from which an obstacle is within reach, with nothing else between."""
        if index not in self._stands:
            ground, position = self.ground, self.fixtures[index].position
            reach = float(np.abs(self._types.edges[self._obstacles["type"][index]]).max()) + ARM
            nodes = ground.nodes_near(position, reach)
            others = self._boxes(np.delete(self._obstacles, index), margin=0)
            clear = clear_lines(others, position, list(map(ground.point, nodes))).tolist() if nodes else []
            self._stands[index] = as_set(list(compress(nodes, clear)))
        return self._stands[index]

    def board(self) -> Board:
        def outline(west: float, north: float, east: float, south: float) -> list[tuple[float, float]]:
            corners = ((west, north), (east, north), (east, south), (west, south))
            return [(round(x, 2), round(-y, 2)) for x, y in corners]

        opaque, width, height = self._types.opaque[self._obstacles["type"]], self._info.width, self._info.height
        shapes = [Shape("floor", outline(0, 0, width, height))]
        shapes += (Shape("low", outline(*box)) for box in self._boxes(self._obstacles[~opaque], 0).tolist())
        shapes += (Shape("solid", outline(*box)) for box in self._boxes(self._obstacles[opaque], 0).tolist())
        shapes += (Shape("zone", outline(x, y, x + 1, y + 1)) for (x, y), _ in self._teleports)
        return Board((0, -height, width, 0), shapes)

    def _sign(self, obstacles: NDArray[Any]) -> bytes:
        """Blood and opening doors change the list all the time, and must not count."""
        kinds = obstacles["type"]
        places = np.flatnonzero(self._types.matters[kinds])
        return places.tobytes() + bytes(self._types.likeness[kinds[places]])

    def _boxes(self, obstacles: NDArray[Any], margin: float = MARGIN) -> Boxes:
        solid = obstacles[self._types.solid[obstacles["type"]]]
        centres = np.column_stack((solid["x"], solid["y"]) * 2)
        return np.asarray(centres + self._types.edges[solid["type"]] + np.array([-1, -1, 1, 1]) * margin, np.float32)

    def _boxes_beyond(self, side: str) -> Boxes:
        """Those of the next map that reach this one's ring of nodes."""
        other, width, height = self._atlas.level(self._sides[side]), self._info.width, self._info.height
        shift = {"north": (0, -other.height), "south": (0, height), "east": (width, 0), "west": (-other.width, 0)}[side]
        boxes = self._boxes(self._atlas.obstacles(self._sides[side])) + np.array(shift * 2, np.float32)
        near = (boxes[:, 2:] > -1).all(axis=1) & (boxes[:, 0] < width + 1) & (boxes[:, 1] < height + 1)
        return np.asarray(boxes[near])

    def _gaps(self, side: str) -> list[list[int]]:
        """Each unbroken run of outer nodes that can be stepped on from inside."""
        ground = self.ground
        nodes = np.arange(ground.rows * ground.columns).reshape(ground.rows, ground.columns)
        turned = {"north": nodes, "south": nodes[::-1], "west": nodes.T, "east": nodes.T[::-1]}[side]
        pairs = zip(turned[0, 1:-1].tolist(), turned[1, 1:-1].tolist(), strict=True)
        runs = groupby(pairs, lambda pair: pair[1] in ground.neighbours(pair[0]))
        return [[outer for outer, _ in run] for is_open, run in runs if is_open]


def apart(one: Point, other: Point) -> float:
    return round(math.dist(one, other), 2)
