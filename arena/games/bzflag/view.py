"""What a client has just drawn: pixels and glows for the eye, and the truth for the teacher."""

import math
from collections.abc import Callable

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from PIL import Image

from arena.errors import EngineFault
from arena.games.bzflag.constants import CAMERA
from arena.games.bzflag.pages import BILLBOARD, ClientPage
from arena.games.bzflag.sights import FOCAL, NEAR_PLANE
from eye.claims import Glow, Rect
from pilot.tank import Tank

SHOT_RADIUS = 1.0
"""A shot's billboard is scaled to this. Its trail of sparks is smaller, and an explosion is not scaled."""


class Subject(Struct, frozen=True, array_like=True):
    """A tank's pose, and the depth buffer under its outline as the engine wrote it, in rows from the top."""

    pose: tuple[float, float, float, float]
    rect: Rect
    depth: bytes


class Truth(Struct, frozen=True, array_like=True):
    """The scene's own matrices, column by column. A subject that is off the screen is None."""

    projection: bytes
    view: bytes
    glows: list[Glow]
    subjects: list[Subject | None]


class TankView:
    def __init__(self, page: ClientPage, rect: Rect, tanks: list[Tank], outline: Callable[[int], Rect | None]) -> None:
        if abs(page.projection[0] * CAMERA.width / 2 - FOCAL) > 0.01:
            fov = math.degrees(2 * math.atan2(1, page.projection[0]))
            raise EngineFault(f"the client drew {fov:.2f} degrees across, not {CAMERA.fov:g}")
        self._page, self._rect, self._tanks, self._outline = page, rect, tanks, outline
        count = rect.width * rect.height
        self._colour = np.frombuffer(page.colour, np.uint32, count).reshape(rect.height, rect.width)[::-1]
        self._depth = np.frombuffer(page.depth, np.float32, count).reshape(rect.height, rect.width)[::-1]
        self.glows = _glows(page)

    def pixels(self, rect: Rect) -> bytes:
        bgra = self._colour[self._within(rect)].tobytes()
        return Image.frombytes("RGB", (rect.width, rect.height), bgra, "raw", "BGRX").tobytes()

    def depth(self, rect: Rect) -> NDArray[np.float32]:
        projection = self._page.projection
        metres: NDArray[np.float32] = projection[14] / (2 * self._depth[self._within(rect)] - 1 + projection[10])
        return metres

    def truth(self, ids: list[int]) -> bytes:
        subjects: list[Subject | None] = []
        for id in ids:
            tank, rect = self._tanks[id], self._outline(id)
            pose = tank.x, tank.y, tank.z, tank.heading
            subjects.append(rect and Subject(pose, rect, self._depth[self._within(rect)].tobytes()))
        return msgspec.msgpack.encode(Truth(bytes(self._page.projection), bytes(self._page.view), self.glows, subjects))

    def _within(self, rect: Rect) -> tuple[slice, slice]:
        left, top = self._rect.left, self._rect.top
        return slice(rect.top - top, rect.bottom - top), slice(rect.left - left, rect.right - left)


def _glows(page: ClientPage) -> list[Glow]:
    if not page.billboard_count:
        return []
    glows, view = [], page.view[:]
    drawn = memoryview(page.billboards).cast("B")[: page.billboard_count * BILLBOARD.size]
    for x, y, z, scale, half_side in BILLBOARD.iter_unpack(drawn):
        if scale not in (0, SHOT_RADIUS):
            continue
        right, up, behind = (view[row] * x + view[row + 4] * y + view[row + 8] * z + view[row + 12] for row in range(3))
        if -behind > NEAR_PLANE:
            pixels = FOCAL / -behind
            glows.append(
                Glow(
                    "shot" if scale else "explosion",
                    math.hypot(right, up, behind),
                    CAMERA.width / 2 + right * pixels,
                    CAMERA.height / 2 - up * pixels,
                    (scale or half_side) * pixels,
                )
            )
    return glows
