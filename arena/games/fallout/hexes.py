"""Fallout's grid: 200 by 200 hexes, numbered row after row. A point is a hex's column and row."""

from pilot.rpg import Point

SIDE = 200
AXES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1))


def point_of(tile: int) -> Point:
    return Point(tile % SIDE, tile // SIDE)


def tile_at(point: Point) -> int | None:
    column, row = map(round, point)
    return row * SIDE + column if 0 <= column < SIDE and 0 <= row < SIDE else None


def around(tile: int, steps: int) -> list[Point]:
    """The hexes that lie so far off in each of the six directions."""
    row, column = divmod(tile, SIDE)
    slanted = row - (column + 1) // 2
    ends = ((column + steps * across, slanted + steps * down) for across, down in AXES)
    points = (Point(column, slanted + (column + 1) // 2) for column, slanted in ends)
    return [point for point in points if tile_at(point) is not None]
