"""Step 1, where to look: boxes and windows that follow from a claim alone. Light to import."""

import math

from msgspec import Struct

from eye.claims import Box, Camera, Claim, Rect

RING_BOX_HEIGHTS = 0.4
RING_PIXELS = 2

Reach = tuple[float, float, float]
"""Pixels from an object's centre to one side of its box: `a + (b + c * slant) / depth`."""


class Shape(Struct, frozen=True):
    """The learnt size of one kind of object. An object seen at a slant shows its side or its top too."""

    up: Reach
    down: Reach
    sideways: Reach


class Windows(Struct, frozen=True):
    """The shape of each kind of object that an eye knows."""

    shapes: dict[str, Shape]

    def box(self, camera: Camera, claim: Claim) -> Box | None:
        """Where the object should be. None for an unknown kind or an object that is not ahead."""
        shape = self.shapes.get(claim.kind)
        centre = project(camera, claim)
        if shape is None or centre is None:
            return None
        x, y, depth, across, rise = centre
        up, down, sideways = shape.up, shape.down, shape.sideways
        half_width = max(sideways[0] + (sideways[1] + sideways[2] * across) / depth, 0.5)
        top = y - up[0] - (up[1] + up[2] * rise) / depth
        bottom = y + down[0] + (down[1] + down[2] * rise) / depth
        return x - half_width, top, x + half_width, max(bottom, top + 1)

    def window(self, camera: Camera, claim: Claim) -> Rect | None:
        """The screen pixels that the eye reads for a claim, or None if it reads none."""
        box = None if claim.flags else self.box(camera, claim)
        return None if box is None else window_round(camera, box)


def project(camera: Camera, claim: Claim) -> tuple[float, float, float, float, float] | None:
    """A claim's column, row and depth, and its slants across and up or down. None if it is not ahead."""
    bearing, elevation = math.radians(claim.bearing), math.radians(claim.elevation)
    if not math.isfinite(bearing + elevation + claim.distance):
        return None
    ahead = math.cos(bearing)
    depth = claim.distance * math.cos(elevation) * ahead
    if depth < 1e-6 or ahead < 1e-6:
        return None
    across, rise, focal = math.tan(bearing), math.tan(elevation) / ahead, camera.focal
    return camera.width / 2 + focal * across, camera.height / 2 - focal * rise, depth, abs(across), abs(rise)


def window_round(camera: Camera, box: Box) -> Rect | None:
    """A box and the ring round it, cut to the screen. None if the box is off the screen."""
    left, top, right, bottom = box
    if right <= 0 or bottom <= 0 or left >= camera.width or top >= camera.height:
        return None
    ring = RING_BOX_HEIGHTS * (bottom - top) + RING_PIXELS
    return Rect(
        max(math.floor(left - ring), 0),
        max(math.floor(top - ring), 0),
        min(math.ceil(right + ring), camera.width),
        min(math.ceil(bottom + ring), camera.height),
    )
