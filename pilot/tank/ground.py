"""Where a tank can drive at one height, and the shortest ways across it."""

import math

import numpy as np

from pilot.tank.physics import HEIGHT, LENGTH, WIDTH
from pilot.tank.solids import Solid, Solids
from pilot.tank.world import Obstacle, World

Spot = tuple[float, float]

TURNING_ROOM = math.hypot(LENGTH, WIDTH) / 2
KERB = 0.33
"""A tank drives over anything this low."""
CELL = 5.0
MOST_CELLS = 256
"""Along a side. A larger map gets larger cells, so that a search costs no more."""


class Ground:
    """A grid of free cells is held as the bits of one integer, so that a search advances its whole front at once."""

    def __init__(self, world: World, z: float) -> None:
        self.z = z
        self._half = world.size / 2
        prints = [footprint for obstacle in world.obstacles if (footprint := _footprint(obstacle, z))]
        self._tight = Solids(_grown(footprint, WIDTH / 2 - 0.1) for footprint in prints)
        roomy = [_grown(footprint, TURNING_ROOM) for footprint in prints]
        self._roomy = Solids(roomy)
        # The outermost cells lie beyond the wall, which keeps a shifted front from wrapping round.
        self._side = min(math.ceil(world.size / CELL), MOST_CELLS) + 2
        self._cell = world.size / (self._side - 2)
        self._free = self._free_cells(roomy)

    @property
    def open_share(self) -> float:
        """The share of the map on which a tank has room to turn."""
        return self._free.bit_count() / (self._side - 2) ** 2

    def room(self, x: float, y: float, dx: float, dy: float) -> float:
        """The share of a straight move that a tank can make before it scrapes something."""
        share = min(1.0, self._tight.entry((x, y, 0.0), (x + dx, y + dy, 0.0)))
        limit = self._half - WIDTH / 2
        if abs(x + dx) > limit and dx:
            share = min(share, (math.copysign(limit, dx) - x) / dx)
        if abs(y + dy) > limit and dy:
            share = min(share, (math.copysign(limit, dy) - y) / dy)
        return max(share, 0.0)

    def open_between(self, a: Spot, b: Spot) -> bool:
        """Whether a tank can drive straight from one spot to another with room to turn all the way."""
        return self._roomy.entry((*a, 0.0), (*b, 0.0), any_will_do=True) == math.inf

    def route(self, start: Spot, goal: Spot, reach: float) -> list[Spot]:
        """The first `reach` metres of a shortest way, as the middles of cells. Empty if there is no way."""
        side, free = self._side, self._free
        entrances = self._cells_near(start)
        wanted = sum(1 << cell for cell in entrances)
        reached = sum(1 << cell for cell in self._cells_near(goal))
        fronts = [reached]
        while not reached & wanted:
            across = (reached | reached << 1 | reached >> 1) & free
            # Diagonal steps on every other turn make the front an octagon, which is near enough to a circle.
            along = across if len(fronts) % 2 else reached
            reached = (across | along << side | along >> side) & free
            if reached == fronts[-1]:
                return []
            fronts.append(reached)
        cell = next(cell for cell in entrances if reached >> cell & 1)
        cells = [cell]
        steps = [(east + 1 + (north + 1) * side, east, north) for east in (-1, 0, 1) for north in (-1, 0, 1)]
        window = sum(1 << bit for bit, _, _ in steps)
        goal_row, goal_column = divmod(self._cell_at(goal), side)
        for front in fronts[-2::-1][: int(reach / self._cell) + 1]:
            corner = cell - side - 1
            near = front >> corner & window
            row, column = divmod(cell, side)
            _, step = min(
                [
                    (math.hypot(goal_column - column - east, goal_row - row - north), bit)
                    for bit, east, north in steps
                    if near >> bit & 1
                ]
            )
            cells.append(cell := corner + step)
        return [self._middle(cell) for cell in cells]

    def _cell_at(self, spot: Spot) -> int:
        column, row = (min(max(int((value + self._half) / self._cell), 0), self._side - 3) + 1 for value in spot)
        return row * self._side + column

    def _middle(self, cell: int) -> Spot:
        row, column = divmod(cell, self._side)
        return (column - 0.5) * self._cell - self._half, (row - 0.5) * self._cell - self._half

    def _cells_near(self, spot: Spot) -> list[int]:
        """The spot's own cell if that is free, or else the free cells close by that no wall cuts off."""
        own = self._cell_at(spot)
        if self._free >> own & 1:
            return [own]
        near = (own + east + north * self._side for east in range(-2, 3) for north in range(-2, 3))
        middles = {cell: self._middle(cell) for cell in near if cell >= 0 and self._free >> cell & 1}
        return [cell for cell, (x, y) in middles.items() if self.room(*spot, x - spot[0], y - spot[1]) == 1]

    def _free_cells(self, solids: list[Solid]) -> int:
        middles = (np.arange(self._side) - 0.5) * self._cell - self._half
        inside = np.abs(middles) < self._half - TURNING_ROOM
        free = inside[:, None] & inside
        # A wall must cover a cell's middle wherever it runs, or routes would leak through it.
        least = self._cell / 2
        for solid in solids:
            half_x, half_y = max(solid.half_x, least), max(solid.half_y, least)
            radius = math.hypot(half_x, half_y)
            west, east, south, north = middles.searchsorted(
                [solid.x - radius, solid.x + radius, solid.y - radius, solid.y + radius]
            )
            x, y = middles[west:east] - solid.x, middles[south:north, None] - solid.y
            free[south:north, west:east] &= (np.abs(x * solid.cos + y * solid.sin) > half_x) | (
                np.abs(y * solid.cos - x * solid.sin) > half_y
            )
        return int.from_bytes(np.packbits(free, bitorder="little").tobytes(), "little")


def _footprint(obstacle: Obstacle, z: float) -> Solid | None:
    """The widest part of an obstacle that a tank at this height would touch. Teleporters are kept out of."""
    shape = obstacle.outline()
    if obstacle.drive_through or shape.top < z + KERB or shape.bottom > z + HEIGHT:
        return None
    widest = min(shape.top, z + HEIGHT) if shape.taper > 0 else max(shape.bottom, z)
    scale = shape.scale + shape.taper * (widest - shape.bottom)
    half_x, half_y = max(shape.half_x * scale, obstacle.border / 2), shape.half_y * scale + obstacle.border
    return Solid(shape.x, shape.y, shape.cos, shape.sin, half_x, half_y, -1.0, 1.0)


def _grown(solid: Solid, margin: float) -> Solid:
    return solid._replace(half_x=solid.half_x + margin, half_y=solid.half_y + margin)
