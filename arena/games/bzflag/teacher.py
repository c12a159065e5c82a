"""Labels tanks from the depth buffer and the scene's own matrices.

A pixel of a tank's box is covered if the depth buffer holds something nearer than the tank that is not part of it.
The tank's depth there is where the pixel's ray enters its hull, or its centre's if the ray passes by.
"""

import math

import msgspec
import numba
import numpy as np
from numpy.typing import NDArray

from arena.errors import EngineFault
from arena.games.bzflag.constants import CAMERA
from arena.games.bzflag.sights import NEAR_PLANE
from arena.games.bzflag.view import Subject, Truth
from arena.games.interface import Label
from eye.samples import encode_silhouette
from pilot.tank.physics import HEIGHT, LENGTH, WIDTH

GLOW_REACH = {"shot": 0.72, "explosion": 0.87}
"""The share of a billboard's radius that its glow covers. It is fixed here so that no eye can move its own labels."""
GLOW_FRINGE_PIXELS = 1.5
BARREL_TIP, BARREL_RADIUS = 4.94, 0.2
SLACK = 0.1
"""Metres of doubt in a point that is rebuilt from the depth buffer."""
SCREEN_WIDTH, SCREEN_HEIGHT = CAMERA.width, CAMERA.height
OFF_SCREEN = Label(None, 0.0, 0.0)
NO_GLOWS = np.empty((0, 4))

_read_truth = msgspec.msgpack.Decoder(Truth).decode


class DepthTeacher:
    version = "bzflag-depth-2"

    def label(self, truth: bytes, silhouettes: bool) -> list[Label]:
        scene = _read_truth(truth)
        projection, view = np.frombuffer(scene.projection, np.float32), np.frombuffer(scene.view, np.float32)
        discs = [(g.x, g.y, GLOW_REACH[g.kind] * g.radius + GLOW_FRINGE_PIXELS, g.distance) for g in scene.glows]
        glows = np.array(discs) if discs else NO_GLOWS
        return [
            _label(subject, projection, view, glows, silhouettes) if subject else OFF_SCREEN
            for subject in scene.subjects
        ]


def _label(
    subject: Subject,
    projection: NDArray[np.float32],
    view: NDArray[np.float32],
    glows: NDArray[np.float64],
    silhouettes: bool,
) -> Label:
    rect = subject.rect
    depth = np.frombuffer(subject.depth, np.float32).reshape(rect.height, rect.width)
    own = np.zeros(depth.shape, np.bool_)
    box, visible, glow, blank = _measure(depth, rect.left, rect.top, subject.pose, projection, view, glows, own)
    if blank:
        raise EngineFault("the depth buffer is flat where the engine has a tank")
    return Label(box, visible, glow, encode_silhouette(own, rect) if silhouettes else None)


@numba.njit(cache=True)
def _hull_to_camera(pose: tuple[float, float, float, float], view: NDArray[np.float32]) -> NDArray[np.float64]:
    """Rows: the hull's three axes and its centre, each as right, up and behind from the camera."""
    x, y, z, heading = pose
    cos, sin = math.cos(heading), math.sin(heading)
    frame = np.empty((4, 3))
    for i in range(3):
        frame[0, i] = view[i] * cos + view[4 + i] * sin
        frame[1, i] = view[4 + i] * cos - view[i] * sin
        frame[2, i] = view[8 + i]
        frame[3, i] = view[i] * x + view[4 + i] * y + view[8 + i] * (z + HEIGHT / 2) + view[12 + i]
    return frame


@numba.njit(cache=True)
def _screen_box(frame: NDArray[np.float64], focal: float) -> tuple[float, float, float, float]:
    left = top = math.inf
    right = bottom = -math.inf
    for along in (-LENGTH / 2, LENGTH / 2):
        for across in (-WIDTH / 2, WIDTH / 2):
            for up in (-HEIGHT / 2, HEIGHT / 2):
                x = frame[3, 0] + along * frame[0, 0] + across * frame[1, 0] + up * frame[2, 0]
                y = frame[3, 1] + along * frame[0, 1] + across * frame[1, 1] + up * frame[2, 1]
                z = frame[3, 2] + along * frame[0, 2] + across * frame[1, 2] + up * frame[2, 2]
                scale = focal / max(-z, NEAR_PLANE)
                column, row = SCREEN_WIDTH / 2 + x * scale, SCREEN_HEIGHT / 2 - y * scale
                left, top, right, bottom = min(left, column), min(top, row), max(right, column), max(bottom, row)
    return left, top, right, bottom


@numba.njit(cache=True)
def _probe(frame: NDArray[np.float64], right: float, up: float, drawn: float) -> tuple[bool, bool]:
    """For the ray through (right, up, -1) and the depth drawn on it: is that the tank, and does it cover the tank?"""
    enters, leaves, inside = -math.inf, math.inf, True
    along = across = 0.0
    for axis, half in enumerate((LENGTH / 2, WIDTH / 2, HEIGHT / 2)):
        start = -(frame[3, 0] * frame[axis, 0] + frame[3, 1] * frame[axis, 1] + frame[3, 2] * frame[axis, 2])
        slope = right * frame[axis, 0] + up * frame[axis, 1] - frame[axis, 2]
        slope = slope if abs(slope) > 1e-12 else 1e-12
        one, other = (-half - start) / slope, (half - start) / slope
        enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
        at = start + slope * drawn
        if axis == 0:
            along = at
        else:
            inside = inside and abs(at) <= half + SLACK
            across = at if axis == 1 else across
    front = BARREL_TIP if abs(across) <= BARREL_RADIUS + SLACK else LENGTH / 2
    own = inside and -LENGTH / 2 - SLACK <= along <= front + SLACK
    return own, not own and drawn < (enters if enters <= leaves else -frame[3, 2])


@numba.njit(cache=True)
def _measure(
    depth: NDArray[np.float32],
    first_column: int,
    first_row: int,
    pose: tuple[float, float, float, float],
    projection: NDArray[np.float32],
    view: NDArray[np.float32],
    glows: NDArray[np.float64],
    own: NDArray[np.bool_],
) -> tuple[tuple[float, float, float, float], float, float, bool]:
    """The box, its visible and glowing shares, and whether depth is blank. Marks the silhouette in `own`."""
    frame = _hull_to_camera(pose, view)
    focal = projection[0] * SCREEN_WIDTH / 2
    distance = math.sqrt(frame[3, 0] ** 2 + frame[3, 1] ** 2 + frame[3, 2] ** 2)
    left, top, right, bottom = box = _screen_box(frame, focal)
    on_screen = uncovered = glowing = 0.0
    written = False
    for i in range(depth.shape[0]):
        row = first_row + i
        for j in range(depth.shape[1]):
            column = first_column + j
            written = written or 0 < depth[i, j] < 1
            share = max(min(right, column + 1) - max(left, column), 0) * max(min(bottom, row + 1) - max(top, row), 0)
            x, y = column + 0.5, row + 0.5
            drawn = projection[14] / (2.0 * depth[i, j] - 1.0 + projection[10])
            own[i, j], covered = _probe(frame, (x - SCREEN_WIDTH / 2) / focal, (SCREEN_HEIGHT / 2 - y) / focal, drawn)
            on_screen += share
            uncovered += 0.0 if covered else share
            for k in range(len(glows)):
                if glows[k, 3] < distance and math.hypot(x - glows[k, 0], y - glows[k, 1]) <= glows[k, 2]:
                    glowing += share
                    break
    area = (right - left) * (bottom - top)
    glow = glowing / on_screen if on_screen else 0.0
    return box, min(uncovered / area, 1.0), min(glow, 1.0), not written and on_screen > 0.99 * area
