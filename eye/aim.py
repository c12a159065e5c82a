"""Step 7, aim: the column of an object's middle, read from its class colour."""

import numpy as np
from numba import njit

from eye.claims import Box
from eye.features import COLOUR_FROM, EVIDENCE, ROWS, STATE, UNDER_MASK, Edges, Floats, cells_along

MARKS = (
    "the centroid of class colour",
    "the middle of its left and right ends",
    "its centroid in the top row",
    "its centroid in the middle row",
    "its centroid in the bottom row",
)
"""Each moves with the object, and an eye aims at a blend of them whose weights add up to 1."""

_END_SHARE = 0.02


@njit(cache=True)
def _centroid(profile: Floats, otherwise: float) -> float:
    weight = moment = 0.0
    for i in range(len(profile)):
        weight += profile[i]
        moment += profile[i] * i
    return moment / weight if weight else otherwise


@njit(cache=True)
def _quantile(profile: Floats, share: float) -> float:
    wanted = share * profile.sum()
    for i in range(len(profile)):
        if profile[i] >= wanted:
            return float(i - 0.5 + wanted / profile[i])
        wanted -= profile[i]
    return len(profile) - 0.5


@njit(cache=True)
def find_marks(view: Floats, box: Box, window: Edges, step: int, out: Floats) -> None:
    """Fill `out` with the screen column of each of the MARKS."""
    cell_rows = cells_along(window[1], step, view.shape[0], box[1], box[3], ROWS)
    profiles = np.zeros((ROWS + 1, view.shape[1]))
    for row in range(view.shape[0]):
        if 0 < cell_rows[row] <= ROWS:
            for column in range(view.shape[1]):
                if view[row, column, STATE] != UNDER_MASK:
                    weight = min(max(view[row, column, EVIDENCE] - COLOUR_FROM, 0.0), 2.0)
                    profiles[0, column] += weight
                    profiles[cell_rows[row], column] += weight
    whole = profiles[0]
    centroid = _centroid(whole, (len(whole) - 1) / 2)
    out[0] = centroid
    out[1] = (_quantile(whole, _END_SHARE) + _quantile(whole, 1 - _END_SHARE)) / 2 if whole.sum() else centroid
    for row in range(1, ROWS + 1):
        out[1 + row] = _centroid(profiles[row], centroid)
    for i in range(len(out)):
        out[i] = window[0] + out[i] * step + 0.5
