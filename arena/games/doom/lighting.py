"""How brightly the engine draws a thing, worked out from the map and never from the picture."""

from functools import cache

import numpy as np

from arena.games.doom.maps import Map
from pilot.shooter.level import NO_SECTOR, Line

SQUARE = 8
"""Light is looked up once for each square of this side."""
SHADES = 32


class Lighting:
    """It goes by the light that a level begins with, and does not follow lights that flicker or are switched."""

    def __init__(self, map: Map) -> None:
        self._level, self._lights = map.level, map.lights
        self._light_in = cache(self._find_light)

    def brightness(self, x: float, y: float, door: Line | None, depth: float) -> float:
        """The share of its full brightness that is left to a thing so far ahead."""
        light = self._lights[door.front] if door else self._light_in(x // SQUARE, y // SQUARE)
        shade = 61 - light / 4 - min(1280 / depth, 24)
        return 1 - min(max(shade, 0), SHADES - 1) / SHADES

    def _find_light(self, column: float, row: float) -> int:
        """A point is in the sector on its side of the first line to its east."""
        x, y = (column + 0.51) * SQUARE, (row + 0.51) * SQUARE
        x1, y1, x2, y2 = self._level.ends
        (level,) = np.nonzero((y1 > y) != (y2 > y))
        x1, y1, x2, y2 = self._level.ends[:, level]
        gaps = x1 + (y - y1) * (x2 - x1) / (y2 - y1) - x
        if not len(gaps):
            return 0
        line: Line = self._level.lines[level[np.where(gaps > 0, gaps, np.inf).argmin()]]
        return self._lights[line.front if line.back == NO_SECTOR or line.faces(x, y) else line.back]
