"""Where a line segment first enters any of a set of boxes and pyramids."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

Point = tuple[float, float, float]

FEW = 120
"""Up to this many solids, a plain loop finds the nearby ones faster than numpy does."""


class Solid(NamedTuple):
    """An upright block whose footprint is scaled by `scale + taper * (z - bottom)`."""

    x: float
    y: float
    cos: float
    sin: float
    half_x: float
    half_y: float
    bottom: float
    top: float
    scale: float = 1.0
    taper: float = 0.0


class Solids:
    def __init__(self, solids: Iterable[Solid]) -> None:
        self._circles = [(s.x, s.y, math.hypot(s.half_x, s.half_y), tuple(s)) for s in solids]
        self._columns = np.array([circle[:3] for circle in self._circles]).reshape(-1, 3).T.copy()

    def entry(self, a: Point, b: Point, *, any_will_do: bool = False) -> float:
        """The share of the way from `a` to `b` at which a solid is first entered, or infinity."""
        ax, ay, az = a
        dx, dy, dz = b[0] - ax, b[1] - ay, b[2] - az
        length = math.hypot(dx, dy)
        ux, uy = (dx / length, dy / length) if length else (1.0, 0.0)
        across, along = ax * uy - ay * ux, ax * ux + ay * uy
        circles = self._circles
        if len(circles) > FEW:
            xs, ys, radii = self._columns
            near = np.abs(xs * uy - ys * ux - across) <= radii
            circles = [circles[index] for index in near.nonzero()[0].tolist()]
        first = math.inf
        for x, y, radius, solid in circles:
            if abs(x * uy - y * ux - across) <= radius and -radius <= x * ux + y * uy - along <= length + radius:
                share = _clip(solid, ax, ay, az, dx, dy, dz)
                if share < first:
                    if any_will_do:
                        return share
                    first = share
        return first


def _clip(solid: tuple[float, ...], ax: float, ay: float, az: float, dx: float, dy: float, dz: float) -> float:
    """Cut the segment by each of the solid's six faces, and return where what is left of it begins."""
    x, y, cos, sin, half_x, half_y, bottom, top, scale, taper = solid
    x, y = ax - x, ay - y
    px, py, vx, vy = x * cos + y * sin, y * cos - x * sin, dx * cos + dy * sin, dy * cos - dx * sin
    scale += taper * (az - bottom)
    growth = taper * dz
    wide, widening, deep, deepening = half_x * scale, half_x * growth, half_y * scale, half_y * growth
    start, end = 0.0, 1.0
    for outside, rate in (
        (px - wide, vx - widening),
        (-px - wide, -vx - widening),
        (py - deep, vy - deepening),
        (-py - deep, -vy - deepening),
        (az - top, dz),
        (bottom - az, -dz),
    ):
        if outside > 0.0:
            if outside + rate > 0.0:
                return math.inf
            if (share := -outside / rate) > start:
                start = share
        elif outside + rate > 0.0 and (share := -outside / rate) < end:
            end = share
    return start if start <= end else math.inf
