"""Small bright spots along an object's top edge, such as running lights, which show even through smoke."""

import math

import numpy as np
from numpy.typing import NDArray

from eye.claims import Box
from eye.compiled import part
from eye.features import SPOT_TINTS, UNDER_MASK, Edges, Floats, pixel_at, state_at

APART = 3
"""A spot is compared with the pixels this far above it and to each side."""
BAND_PIXELS, BAND_BOX_HEIGHTS = 2.0, 0.06
_TINTS = len(SPOT_TINTS)


@part
def _tints(rgb: NDArray[np.uint8], patch: Edges, x: int, y: int) -> tuple[int, int, int, int]:
    red, green, blue = pixel_at(rgb, patch, x, y)
    return red - max(green, blue), green - max(red, blue), blue - max(red, green), min(red, green, blue)


@part
def _crown(left: float, top: float, right: float, bottom: float) -> Box:
    """Where spots are looked for: a band along the middle of a box's top edge."""
    band, inset = BAND_PIXELS + BAND_BOX_HEIGHTS * (bottom - top), (right - left) / 5
    return left + inset, top - band, right - inset, top + band


@part
def _may_be_its_own(x: int, y: int, hud: NDArray[np.bool_], glows: Floats, nearer: Floats) -> bool:
    for i in range(len(nearer)):
        left, top, right, bottom = _crown(nearer[i, 0], nearer[i, 1], nearer[i, 2], nearer[i, 3])
        if left <= x + 0.5 < right and top <= y + 0.5 < bottom:
            return False
    return state_at(x, y, hud, glows, nearer) != UNDER_MASK


@part
def find_spots(
    rgb: NDArray[np.uint8],
    patch: Edges,
    window: Edges,
    box: Box,
    step: int,
    hud: NDArray[np.bool_],
    glows: Floats,
    nearer: Floats,
    strengths: Floats,
    columns: Floats,
) -> None:
    """Fill in how far the best spot of each of the SPOT_TINTS stands out, and its column."""
    strengths.fill(0.0)
    columns.fill(0.0)
    left, top, right, bottom = _crown(box[0], box[1], box[2], box[3])
    left, top, right, bottom = max(left, window[0]), max(top, window[1]), min(right, window[2]), min(bottom, window[3])
    stride = 1 if step < 8 else 2  # a spot may be a single pixel
    for y in range(math.floor(top), math.ceil(bottom), stride):
        for x in range(math.floor(left), math.ceil(right), stride):
            here, above = _tints(rgb, patch, x, y), _tints(rgb, patch, x, max(y - APART, window[1]))
            before = _tints(rgb, patch, max(x - APART, window[0]), y)
            after = _tints(rgb, patch, min(x + APART, window[2] - 1), y)
            for tint in range(_TINTS):
                strength = here[tint] - max(above[tint], before[tint], after[tint])
                if strength > strengths[tint] and _may_be_its_own(x, y, hud, glows, nearer):
                    strengths[tint], columns[tint] = strength, x + 0.5
