"""What the engine has just drawn: pixels for the eye, and labels and depth for the teacher."""

import math
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.games.doom import sights
from arena.games.doom.constants import DEPTH_STEP, TALL
from arena.games.doom.sights import Blip, Eyepoint
from eye.claims import Box, Glow, Rect

STACKED = 4.0
"""Like things this near each other are drawn as one, and share its pixels."""


class Subject(Struct, frozen=True, array_like=True):
    """A thing's box, and the two buffers under `rect`. Its depth is given at the box's two sides.

    A sprite has the `values` that mark it in the labels buffer, and the `area` in pixels that it would fill if
    nothing covered it. A door is no sprite, and has None.
    """

    box: Box
    rect: Rect
    left_depth: float
    right_depth: float
    values: list[int] | None
    area: float
    depth: bytes
    labels: bytes


class Truth(Struct, frozen=True, array_like=True):
    """A subject that is off the screen is None. `flat` says that the depth buffer wrongly holds one value."""

    subjects: list[Subject | None]
    flat: bool


class ScreenView:
    """`state` is the engine's, with all of its buffers."""

    def __init__(self, state: Any, eye: Eyepoint, blips: Mapping[int, Blip]) -> None:
        self.glows: list[Glow] = []
        self._state, self._eye, self._blips = state, eye, blips

    def pixels(self, rect: Rect) -> bytes:
        return _cut(self._state.screen_buffer, rect).tobytes()

    def depth(self, rect: Rect) -> NDArray[np.float32]:
        return (_cut(self._state.depth_buffer, rect) + np.float32(0.5)) * np.float32(DEPTH_STEP)

    def truth(self, ids: list[int]) -> bytes:
        drawn = [
            (label.object_position_x, label.object_position_y, label.object_id, label.value)
            for label in self._state.labels
        ]
        subjects = [self._subject(id, drawn) for id in ids]
        return msgspec.msgpack.encode(Truth(subjects, self._is_flat(subjects)))

    def _is_flat(self, subjects: list[Subject | None]) -> bool:
        """A wall or a corpse at the player's nose fills the buffer with one value too, but nothing shows behind it."""
        depth = self._state.depth_buffer
        if depth[0, 0] != depth[-1, -1] or depth.min() != depth.max():
            return False
        far = (one for one in subjects if one and one.left_depth > (int(depth[0, 0]) + 3) * DEPTH_STEP)
        return any(value in one.labels for one in far for value in one.values or ())

    def _subject(self, id: int, drawn: list[tuple[float, float, int, int]]) -> Subject | None:
        blip = self._blips[id]
        box = sights.box(self._eye, blip)
        rect = box and sights.outline(box)
        if not (box and rect):
            return None
        (_, left_depth), (_, right_depth) = sights.edges(self._eye, blip)
        values = [
            value
            for x, y, other, value in drawn
            if other == id
            or (
                math.hypot(x - blip.x, y - blip.y) < STACKED
                and other in self._blips
                and self._blips[other].kind is blip.kind
            )
        ]
        area = blip.kind.area * TALL * (sights.FOCAL / left_depth) ** 2
        depth, labels = _cut(self._state.depth_buffer, rect), _cut(self._state.labels_buffer, rect)
        return Subject(
            box, rect, left_depth, right_depth, None if blip.line else values, area, depth.tobytes(), labels.tobytes()
        )


def _cut(buffer: NDArray[np.uint8], rect: Rect) -> NDArray[np.uint8]:
    return buffer[rect.top : rect.bottom, rect.left : rect.right]
