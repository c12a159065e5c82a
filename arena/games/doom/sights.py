"""Where things fall on the player's screen. All from the engine's state, and none from its picture."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from arena.games.doom.constants import CAMERA, TALL
from arena.games.doom.kinds import DOOR, SHADOW, Kind
from arena.games.doom.lighting import Lighting
from eye.claims import Box, Claim, Rect
from pilot.shooter import Line

FOCAL = CAMERA.focal
NEAR_PLANE = 8.0
POINT_BLANK = 64.0
EDGE_ON = math.cos(math.radians(55))
"""A door further round than this shows too little of its face."""
DARK = 0.15
"""Below this share of its brightness, the palette has little left for a thing but black."""


class Eyepoint(NamedTuple):
    """The camera, and the cosine and sine of its heading."""

    x: float
    y: float
    z: float
    cos: float
    sin: float

    def relative(self, x: float, y: float, z: float) -> tuple[float, float, float]:
        """Ahead, right and up. Up is stretched as the engine draws it, so that the camera has square pixels."""
        dx, dy = x - self.x, y - self.y
        return dx * self.cos + dy * self.sin, dx * self.sin - dy * self.cos, (z - self.z) * TALL


class Blip(NamedTuple):
    """Something on the radar, with its centre. A door has its `line`."""

    id: int
    kind: Kind
    x: float
    y: float
    z: float
    vx: float = 0.0
    vy: float = 0.0
    line: Line | None = None


def on_screen(eye: Eyepoint, blip: Blip) -> bool:
    ahead, right, up = eye.relative(blip.x, blip.y, blip.z)
    return (
        ahead > NEAR_PLANE
        and abs(right) * FOCAL < ahead * CAMERA.width / 2
        and abs(up) * FOCAL < ahead * CAMERA.height / 2
    )


def claim(eye: Eyepoint, blip: Blip, lighting: Lighting, shadows: Iterable[Blip]) -> Claim:
    ahead, right, up = eye.relative(blip.x, blip.y, blip.z)
    level = math.hypot(ahead, right)
    flags: tuple[str, ...] = ()
    if level < POINT_BLANK:
        flags = ("point_blank",)
    elif blip.kind is SHADOW or blip.kind is DOOR:
        flags = ("disguised",)
    elif lighting.brightness(blip.x, blip.y, blip.line, ahead) < DARK:
        flags = ("dark",)
    elif any(_veils(eye, shadow, blip) for shadow in shadows):
        flags = ("behind_spectre",)
    elif blip.line:
        east, north = _along(blip.line)
        flags = ("edge_on",) if abs((blip.x - eye.x) * north - (blip.y - eye.y) * east) < EDGE_ON * level else ()
    bearing, elevation = math.degrees(math.atan2(right, ahead)), math.degrees(math.atan2(up, level))
    return Claim(blip.id, blip.kind.name, math.hypot(level, up), bearing, elevation, flags)


def edges(eye: Eyepoint, blip: Blip) -> tuple[tuple[float, float], tuple[float, float]]:
    """The column and depth of a thing's left and right edges. A sprite always faces the screen."""
    half = blip.kind.width / 2
    east, north = _along(blip.line) if blip.line else (eye.sin, -eye.cos)
    found = []
    for side in (-half, half):
        ahead, right, _ = eye.relative(blip.x + side * east, blip.y + side * north, blip.z)
        ahead = max(ahead, NEAR_PLANE)
        found.append((CAMERA.width / 2 + FOCAL * right / ahead, ahead))
    return min(found), max(found)


def box(eye: Eyepoint, blip: Blip) -> Box | None:
    """None for a thing that is not ahead."""
    ahead, _, up = eye.relative(blip.x, blip.y, blip.z)
    if ahead <= NEAR_PLANE:
        return None
    (left, _), (right, _) = edges(eye, blip)
    row, half = CAMERA.height / 2 - FOCAL * up / ahead, FOCAL * TALL * (blip.kind.top - blip.kind.middle) / ahead
    return left, row - half, max(right, left + 0.5), row + half


def outline(box: Box) -> Rect | None:
    """The pixels that a box touches. None if it is off the screen."""
    left, top = max(math.floor(box[0]), 0), max(math.floor(box[1]), 0)
    right, bottom = min(math.ceil(box[2]), CAMERA.width), min(math.ceil(box[3]), CAMERA.height)
    return Rect(left, top, right, bottom) if left < right and top < bottom else None


def _veils(eye: Eyepoint, shadow: Blip, blip: Blip) -> bool:
    """Things show through a spectre, though the engine's buffers call them covered."""
    veil, behind = box(eye, shadow), box(eye, blip)
    if not (veil and behind) or eye.relative(*shadow[2:5])[0] >= eye.relative(*blip[2:5])[0]:
        return False
    return veil[0] <= (behind[0] + behind[2]) / 2 <= veil[2] and veil[1] <= (behind[1] + behind[3]) / 2 <= veil[3]


def _along(line: Line) -> tuple[float, float]:
    length = math.hypot(line.x2 - line.x1, line.y2 - line.y1)
    return (line.x2 - line.x1) / length, (line.y2 - line.y1) / length
