"""Covers convex shapes with upright boxes, for the shapes that a pilot's world has no word for."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from pilot.tank.physics import HEIGHT
from pilot.tank.world import Obstacle

Points = NDArray[np.float64]

MOST_LAYERS = 4
MOST_ANGLES = 200
STEP = 2.0
"""Metres by which a slope may be overhung before it is cut into another layer."""
THINNEST = 0.01


def cover_solid(corners: Points) -> list[Obstacle]:
    """Boxes round the convex hull of a few corners."""
    first, second = np.triu_indices(len(corners), 1)
    return _cover(corners[first], corners[second])


def cover_face(corners: Points) -> list[Obstacle]:
    """Boxes round a flat polygon whose corners are in order."""
    return _cover(corners, np.roll(corners, 1, axis=0))


def _cover(starts: Points, ends: Points) -> list[Obstacle]:
    heights = np.concatenate([starts[:, 2], ends[:, 2]])
    bottom, top = float(heights.min()), float(heights.max())
    whole = _layer(starts, ends, bottom, top)
    if top - bottom < STEP:
        return [whole]
    rims = [_layer(starts, ends, z, z) for z in (bottom, top)]
    overhang = max(max(_sides(whole)[0] - _sides(rim)[0], _sides(whole)[1] - _sides(rim)[1]) * 2 for rim in rims)
    layers = min(math.ceil(overhang / STEP), MOST_LAYERS)
    if layers <= 1:
        return [whole]
    # Tanks drive and shoot in the lowest two metres, so that layer is fitted by itself.
    cuts = {*np.linspace(bottom, top, layers + 1).tolist(), min(max(HEIGHT, bottom), top)}
    return [_layer(starts, ends, low, high) for low, high in itertools.pairwise(sorted(cuts))]


def _sides(box: Obstacle) -> list[float]:
    return sorted((box.half_x, box.half_y))


def _layer(starts: Points, ends: Points, low: float, high: float) -> Obstacle:
    """The box of least area round the parts of the edges that lie between two heights."""
    within = (np.minimum(starts[:, 2], ends[:, 2]) <= high + 1e-6) & (
        np.maximum(starts[:, 2], ends[:, 2]) >= low - 1e-6
    )
    starts, spans = starts[within], (ends - starts)[within]
    level = np.abs(spans[:, 2]) < 1e-6
    shares = (np.array([[low], [high]]) - starts[:, 2]) / np.where(level, 1.0, spans[:, 2])
    shares = np.where(level, [[0.0], [1.0]], shares.clip(0, 1))
    cut = (starts + shares[..., None] * spans).reshape(-1, 3)
    # As complex numbers, so that a turn is a product.
    spots = cut[:, 0] + 1j * cut[:, 1]
    angles = np.angle(np.concatenate([spans[:, 0] + 1j * spans[:, 1], spots - np.roll(spots, 1)]))
    angles = angles[:: math.ceil(len(angles) / MOST_ANGLES)]
    turned = spots * np.exp(-1j * angles)[:, None]
    west, east, south, north = turned.real.min(1), turned.real.max(1), turned.imag.min(1), turned.imag.max(1)
    half_x, half_y = np.maximum((east - west) / 2, THINNEST), np.maximum((north - south) / 2, THINNEST)
    best = int((half_x * half_y).argmin())
    middle = complex(west[best] + east[best], south[best] + north[best]) / 2 * complex(np.exp(1j * angles[best]))
    sizes = float(half_x[best]), float(half_y[best]), high - low
    return Obstacle("box", middle.real, middle.imag, low, *sizes, float(angles[best]))
