"""The map that tanks drive on: a walled square, centred on the origin, with obstacles. Metres and radians."""

import math
from functools import cached_property
from typing import Literal

from msgspec import Struct

from pilot.tank.physics import HIT_RADIUS
from pilot.tank.solids import Point, Solid, Solids

GLOW_REACH = 1.2 * HIT_RADIUS
"""How far from a teleporter's field a tank is affected by it."""


class Obstacle(Struct, frozen=True, omit_defaults=True):
    """`x`, `y` and `z` are the middle of its underside, and `rotation` runs anticlockwise.

    A `flipped` pyramid stands on its point. A teleporter's sizes are those of its field, which is crossed along its
    own x; a frame `border` thick stands round that. Obstacles that tanks or shots pass through still block the view.
    """

    kind: Literal["box", "pyramid", "teleporter"]
    x: float
    y: float
    z: float
    half_x: float
    half_y: float
    height: float
    rotation: float = 0.0
    flipped: bool = False
    border: float = 0.0
    drive_through: bool = False
    shoot_through: bool = False

    def outline(self) -> Solid:
        """A box's or a pyramid's own shape, or a teleporter's field."""
        cos, sin = math.cos(self.rotation), math.sin(self.rotation)
        block = Solid(self.x, self.y, cos, sin, self.half_x, self.half_y, self.z, self.z + self.height)
        if self.kind != "pyramid" or self.height == 0:
            return block
        if self.flipped:
            return block._replace(scale=0.0, taper=1 / self.height)
        return block._replace(taper=-1 / self.height)

    def solids(self) -> list[Solid]:
        """The parts that cannot be seen through: for a teleporter, two posts and a crossbar."""
        shape = self.outline()
        if self.kind != "teleporter":
            return [shape]
        half = self.border / 2
        if half <= 0:
            return []
        posts = [
            shape._replace(x=self.x - side * shape.sin, y=self.y + side * shape.cos, half_x=half, half_y=half)
            for side in (self.half_y + half, -self.half_y - half)
        ]
        crossbar = shape._replace(
            half_x=half, half_y=self.half_y + self.border, bottom=shape.top, top=shape.top + self.border
        )
        return [*posts, crossbar]


class World(Struct, frozen=True, dict=True):
    """`size` is the whole length of a side."""

    size: float
    obstacles: tuple[Obstacle, ...] = ()

    def clear(self, a: Point, b: Point) -> bool:
        """Whether no obstacle lies between two points. A teleporter's frame counts, and its field does not."""
        return self._opaque.entry(a, b, any_will_do=True) == math.inf

    def first_hit(self, origin: Point, velocity: tuple[float, float], seconds: float) -> float:
        """The time until a level shot meets a building or the outer wall, or `seconds` if that comes first."""
        x, y, z = origin
        vx, vy = velocity
        if vx:
            seconds = min(seconds, (math.copysign(self.size / 2, vx) - x) / vx)
        if vy:
            seconds = min(seconds, (math.copysign(self.size / 2, vy) - y) / vy)
        if seconds <= 0:
            return 0.0
        return seconds * min(1.0, self._shotproof.entry(origin, (x + vx * seconds, y + vy * seconds, z)))

    def through_teleporter(self, a: Point, b: Point) -> bool:
        """Whether the line between two points crosses a teleporter's field."""
        return bool(self._fields) and self._field_index.entry(a, b, any_will_do=True) != math.inf

    def teleporter_proximity(self, x: float, y: float, z: float) -> float:
        """From 0 to 1: how much the nearest field tints the view of a tank here and makes the tank translucent."""
        return max([_proximity(field, x, y, z) for field in self._fields], default=0.0)

    @cached_property
    def _opaque(self) -> Solids:
        return Solids(solid for obstacle in self.obstacles for solid in obstacle.solids())

    @cached_property
    def _shotproof(self) -> Solids:
        return Solids(solid for obstacle in self.obstacles if not obstacle.shoot_through for solid in obstacle.solids())

    @cached_property
    def _fields(self) -> list[Solid]:
        return [obstacle.outline() for obstacle in self.obstacles if obstacle.kind == "teleporter"]

    @cached_property
    def _field_index(self) -> Solids:
        return Solids(self._fields)


def _proximity(field: Solid, x: float, y: float, z: float) -> float:
    x, y = x - field.x, y - field.y
    ahead = abs(x * field.cos + y * field.sin)
    if ahead >= GLOW_REACH:
        return 0.0
    aside = abs(y * field.cos - x * field.sin) - field.half_y
    beyond = max(field.bottom - z, z - field.top, 0.0)
    if beyond > GLOW_REACH or math.hypot(max(ahead - field.half_x, 0.0), max(aside, 0.0)) > GLOW_REACH:
        return 0.0
    fade = math.atan2(ahead, aside) / (math.pi / 2) if aside > 0 else 1 - beyond / GLOW_REACH
    return min(1.0, (GLOW_REACH - ahead) / HIT_RADIUS * fade**2)
