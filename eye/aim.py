"""Step 7, aim: the column of an object's middle, read from its pixels.

A first guess is corrected by trees. They see only where marks lie against that guess, never where the claim is, so
the aim moves with the object and is not drawn toward the engine's bearing.
"""

import numpy as np
from msgspec import Struct

from eye.claims import Box
from eye.compiled import kernel, part
from eye.features import (
    BOX_WIDTH,
    COLOUR_FROM,
    EVIDENCE,
    FEATURES,
    ROWS,
    SPOT_FEATURES,
    SPOT_TINTS,
    SPOTS_AT,
    STATE,
    UNDER_MASK,
    Edges,
    Floats,
    cells_along,
)
from eye.trees import Forest, Tree

MARKS = tuple(
    f"{mark} of class colour{where}"
    for where in ("", " in the top row", " in the middle row", " in the bottom row")
    for mark in ("centroid", "left end", "right end")
)
# A claim's row of numbers holds its FEATURES, then the column of each mark, then the column of each spot.
MARKS_AT = len(FEATURES)
SPOT_COLUMNS_AT = MARKS_AT + len(MARKS)
ROW_LENGTH = SPOT_COLUMNS_AT + len(SPOT_TINTS)

CLUES = (
    *(f"offset of the {mark}" for mark in MARKS),
    *(f"offset of the {spot}" for spot in SPOT_FEATURES),
    *SPOT_FEATURES,
    "box width in pixels",
    "width of class colour",
    "number of beacons found",
)
"""Offsets run right from the first guess. They, widths and the trees' corrections are in hundredths of the box."""
SPOT_FROM = 60.0

_MARKS, _TINTS, _CLUES = len(MARKS), len(SPOT_TINTS), len(CLUES)
_END_SHARE = 0.02


class Aim(Struct, frozen=True):
    """The first guess lies between two `beacons`, spots of the named tints, or else on the centroid of class colour."""

    beacons: tuple[str, str] | None
    trees: list[Tree]


class Aimer:
    def __init__(self, aim: Aim) -> None:
        if not set(aim.beacons or ()) <= set(SPOT_TINTS):
            raise ValueError(f"its beacons must be among {', '.join(SPOT_TINTS)}")
        self._beacons = [SPOT_TINTS.index(tint) for tint in aim.beacons] if aim.beacons else [-1, -1]
        self._forest = Forest(aim.trees, len(CLUES))

    def clues(self, rows: Floats) -> tuple[Floats, Floats]:
        """Each row's first guess, and its CLUES."""
        return _clues(rows, *self._beacons)

    def columns(self, rows: Floats) -> list[float]:
        guesses, clues = self.clues(rows)
        parts = zip(guesses.tolist(), self._forest.sums(clues).tolist(), rows[:, BOX_WIDTH].tolist(), strict=True)
        return [guess + correction * width / 100 for guess, correction, width in parts]


@kernel
def _clues(rows: Floats, one: int, other: int) -> tuple[Floats, Floats]:
    guesses, clues = np.empty(len(rows)), np.zeros((len(rows), _CLUES))
    for i in range(len(rows)):
        row, clue = rows[i], clues[i]
        found = int(row[SPOTS_AT + one] > SPOT_FROM) + int(row[SPOTS_AT + other] > SPOT_FROM) if one >= 0 else 0
        guess = (row[SPOT_COLUMNS_AT + one] + row[SPOT_COLUMNS_AT + other]) / 2 if found == 2 else row[MARKS_AT]
        scale = 100 / row[BOX_WIDTH]
        for mark in range(_MARKS):
            clue[mark] = (row[MARKS_AT + mark] - guess) * scale
        for tint in range(_TINTS):
            if row[SPOTS_AT + tint] > SPOT_FROM:
                clue[_MARKS + tint] = (row[SPOT_COLUMNS_AT + tint] - guess) * scale
            clue[_MARKS + _TINTS + tint] = row[SPOTS_AT + tint]
        clue[-3], clue[-2], clue[-1] = row[BOX_WIDTH], clue[2] - clue[1], found
        guesses[i] = guess
    return guesses, clues


@part
def _centroid(profile: Floats, otherwise: float) -> float:
    weight = moment = 0.0
    for i in range(len(profile)):
        weight += profile[i]
        moment += profile[i] * i
    return moment / weight if weight else otherwise


@part
def _quantile(profile: Floats, share: float) -> float:
    wanted = share * profile.sum()
    for i in range(len(profile)):
        if profile[i] >= wanted:
            return float(i - 0.5 + wanted / profile[i])
        wanted -= profile[i]
    return len(profile) - 0.5


@part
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
    for row in range(ROWS + 1):
        profile = profiles[row]
        found = profile.sum() > 0
        out[3 * row] = _centroid(profile, centroid)
        out[3 * row + 1] = _quantile(profile, _END_SHARE) if found else centroid
        out[3 * row + 2] = _quantile(profile, 1 - _END_SHARE) if found else centroid
    for i in range(len(out)):
        out[i] = window[0] + out[i] * step + 0.5
