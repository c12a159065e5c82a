"""Steps 3 and 5, masking and looking: compiled kernels that turn one window into named numbers.

A window is cut into cells: the box into 3 rows of 6, and the ring into one more row or column on each side.
Nearly every feature is a mean over some of those cells, or a difference of two such means.
"""

import math

import numpy as np
from numpy.typing import NDArray

from eye.claims import Box
from eye.colour import STEPS_PER_NAT, colour_bin
from eye.compiled import part

Floats = NDArray[np.float64]
Edges = tuple[int, int, int, int]

ROWS, COLUMNS = 3, 6
BOX_SAMPLES = 600
"""A larger box is read at every second or third pixel, so a near object costs no more than a far one."""
GLARE_FROM = 235

COLOUR_FEATURES = (
    "class colour in the box",
    "class colour in the core",
    "class colour in the box over the ring",
    "class colour in the core over the sides",
    "class colour running on to both sides",
    "class colour above",
    "class colour below",
    "densest column of class colour",
    "sure class colour in the box",
    "sure class colour in the core",
    "sure class colour in the box over the ring",
    "densest cell of sure class colour",
    "colour evidence in the core",
    "colour evidence in the core over the sides",
    "colour evidence in the core over above and below",
    "colour evidence of the best pixel",
)
LIGHT_FEATURES = (
    "texture in the box",
    "texture in the core over the sides",
    "contrast in the box",
    "difference of the core from its rows' sides",
    "difference of the most distinct column from its rows' sides",
    "difference of the box from its rows' sides, over that of above and below",
    "change in brightness from above to below",
    "saturation in the core",
    "saturation in the core over the sides",
    "brightness of the core",
    "brightness of the ring",
    "highlight",
    "highlight over the ring",
    "shadow under the ring",
    "glare",
    "box width in pixels",
    "share of the box off screen",
)
MASK_FEATURES = (
    "masked share of the box",
    "masked share of the core",
    "share of the box behind nearer claims",
    "share of the core behind nearer claims",
    "class colour clear of nearer claims",
)
NEIGHBOUR_FEATURES = (
    "share of the box behind the middle of a nearer claim",
    "share of the box behind a nearer claim of its kind",
    "size of the claim in front, in boxes",
    "offset of the claim in front, in its half widths",
)
GRID_FEATURES = tuple(
    f"{what} in the {row} row, column {column + 1}"
    for row in ("top", "middle", "bottom")
    for column in range(COLUMNS)
    for what in ("class colour", "brightness over the ring")
)
LIKENESS_FEATURES = (
    *(
        f"{what} of the best likeness {where}"
        for where in ("in the box", "in half the box")
        for what in ("strength", "correlation", "hue gap")
    ),
    "colour gap of the best likeness",
    "cells shared with the best likeness",
    "light on the best likeness",
    "cells of the best likeness",
    "cells that have a pixel",
    "strength of the cells that agree with a likeness",
    "share of cells that agree with a likeness",
    "share of cells that would agree by chance",
    "share of cells that agree beyond chance",
)
SPOT_TINTS = ("red", "green", "blue", "white")
SPOT_FEATURES = tuple(f"{tint} spot on top" for tint in SPOT_TINTS)
FEATURES = (
    *(COLOUR_FEATURES + LIGHT_FEATURES + MASK_FEATURES + GRID_FEATURES),
    *(NEIGHBOUR_FEATURES + LIKENESS_FEATURES + SPOT_FEATURES),
)
MASKED = FEATURES.index("masked share of the box")
COVERED = FEATURES.index("share of the core behind nearer claims")
BOX_WIDTH = FEATURES.index("box width in pixels")
GLARE = FEATURES.index("glare")
_GRID_AT, _NEIGHBOURS_AT, LIKENESS_AT, SPOTS_AT = (
    FEATURES.index(names[0]) for names in (GRID_FEATURES, NEIGHBOUR_FEATURES, LIKENESS_FEATURES, SPOT_FEATURES)
)

# What is kept of each sampled pixel.
RED, GREEN, BLUE, EVIDENCE, STATE = range(5)
CLEAR, BEHIND_CLAIM, UNDER_MASK = range(3)
# What is summed in each cell. Only `_ALL` counts masked pixels.
_ALL, _OPEN, _BEHIND, _COLOUR, _SURE, _CLEAR_COLOUR, _EVIDENCE = range(7)
_LIGHT, _LIGHT_SQUARED, _TEXTURE, _DISTINCT, _SATURATION, _GLARING, _SUMS = range(7, 14)
COLOUR_FROM, SURE_FROM = 1.0, 3.0


def _regions() -> NDArray[np.bool_]:
    """The cells of each region that `_name_features` unpacks, and then of each column of the box."""
    row, column = np.mgrid[: ROWS + 2, : COLUMNS + 2]
    level, central = (row > 0) & (row <= ROWS), (column > 1) & (column < COLUMNS)
    box = level & (column > 0) & (column <= COLUMNS)
    core = level & ((column == COLUMNS // 2) | (column == COLUMNS // 2 + 1))
    left, right = level & (column == 0), level & (column > COLUMNS)
    above, below = central & (row == 0), central & (row > ROWS)
    named = [box | ~box, box, ~box, core, left, right, left | right, above, below, above | below]
    return np.array(named + [level & (column == c + 1) for c in range(COLUMNS)])


_REGIONS = _regions()


@part
def sampling_step(box: Box, window: Edges) -> int:
    width = min(box[2], window[2]) - max(box[0], window[0])
    height = min(box[3], window[3]) - max(box[1], window[1])
    return max(1, math.ceil(math.sqrt(width * height / BOX_SAMPLES)))


@part
def pixel_at(rgb: NDArray[np.uint8], patch: Edges, x: int, y: int) -> tuple[int, int, int]:
    at = 3 * ((y - patch[1]) * (patch[2] - patch[0]) + x - patch[0])
    return np.int64(rgb[at]), np.int64(rgb[at + 1]), np.int64(rgb[at + 2])  # type: ignore[return-value]


@part
def state_at(x: int, y: int, hud: NDArray[np.bool_], glows: Floats, nearer: Floats) -> int:
    """`glows` holds circles (x, y, radius), and `nearer` the boxes of nearer claims, each with 1 if of this kind."""
    state = UNDER_MASK if hud[y, x] else CLEAR
    for i in range(len(nearer)):
        if nearer[i, 0] <= x + 0.5 < nearer[i, 2] and nearer[i, 1] <= y + 0.5 < nearer[i, 3]:
            state = max(state, BEHIND_CLAIM)
    for i in range(len(glows)):
        across, down = x + 0.5 - glows[i, 0], y + 0.5 - glows[i, 1]
        if across * across + down * down <= glows[i, 2] * glows[i, 2]:
            state = UNDER_MASK
    return state


@part
def read_window(
    rgb: NDArray[np.uint8],
    patch: Edges,
    window: Edges,
    step: int,
    table: NDArray[np.int8],
    hud: NDArray[np.bool_],
    glows: Floats,
    nearer: Floats,
) -> Floats:
    """Each `step`th pixel of the window."""
    rows, columns = -((window[1] - window[3]) // step), -((window[0] - window[2]) // step)
    view = np.empty((rows, columns, 5))
    for row in range(rows):
        y = window[1] + row * step
        for column in range(columns):
            x = window[0] + column * step
            red, green, blue = pixel_at(rgb, patch, x, y)
            view[row, column, RED] = red
            view[row, column, GREEN] = green
            view[row, column, BLUE] = blue
            view[row, column, EVIDENCE] = table[colour_bin(red, green, blue)] / STEPS_PER_NAT
            view[row, column, STATE] = state_at(x, y, hud, glows, nearer)
    return view


@part
def cells_along(first: int, step: int, count: int, start: float, end: float, parts: int) -> NDArray[np.int64]:
    """The cell of each sampled row or column: 0 before the box, 1 to `parts` in it, and `parts + 1` after it."""
    cells = np.empty(count, np.int64)
    for i in range(count):
        place = (first + i * step + 0.5 - start) / (end - start) * parts
        cells[i] = math.floor(min(max(place, -1.0), parts)) + 1
    return cells


@part
def _side_colours(view: Floats, row: int, cell_columns: NDArray[np.int64], sides: Floats) -> None:
    """The mean colour and pixel count of a row's left and right ends. Scenery tends to run level."""
    sides.fill(0.0)
    for column in range(len(cell_columns)):
        if cell_columns[column] % (COLUMNS + 1) == 0 and view[row, column, STATE] != UNDER_MASK:
            side = min(cell_columns[column], 1)
            sides[side, 3] += 1
            for channel in range(3):
                sides[side, channel] += view[row, column, channel]
    for side in range(2):
        for channel in range(3):
            sides[side, channel] /= max(sides[side, 3], 1.0)


@part
def _sum_cells(view: Floats, cell_rows: NDArray[np.int64], cell_columns: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """Each cell's sums; and the box's greatest evidence, greatest brightness and least brightness."""
    sums = np.zeros((ROWS + 2, COLUMNS + 2, _SUMS))
    peaks = np.empty(3)
    peaks[0], peaks[1], peaks[2] = -8.0, 0.0, 255.0
    sides = np.empty((2, 4))
    for row in range(len(cell_rows)):
        _side_colours(view, row, cell_columns, sides)
        r, before = cell_rows[row], -1.0
        for column in range(len(cell_columns)):
            c, state = cell_columns[column], view[row, column, STATE]
            sums[r, c, _ALL] += 1
            if state == UNDER_MASK:
                before = -1.0
                continue
            red, green, blue = view[row, column, RED], view[row, column, GREEN], view[row, column, BLUE]
            evidence, light, strongest = view[row, column, EVIDENCE], (red + green + blue) / 3, max(red, green, blue)
            distinct = math.inf
            for side in range(2):
                if sides[side, 3]:
                    apart = abs(red - sides[side, 0]) + abs(green - sides[side, 1]) + abs(blue - sides[side, 2])
                    distinct = min(distinct, apart)
            sums[r, c, _OPEN] += 1
            sums[r, c, _BEHIND] += state == BEHIND_CLAIM
            sums[r, c, _COLOUR] += evidence > COLOUR_FROM
            sums[r, c, _SURE] += evidence > SURE_FROM
            sums[r, c, _CLEAR_COLOUR] += evidence > COLOUR_FROM and state == CLEAR
            sums[r, c, _EVIDENCE] += evidence
            sums[r, c, _LIGHT] += light
            sums[r, c, _LIGHT_SQUARED] += light * light
            sums[r, c, _TEXTURE] += abs(light - before) if before >= 0 else 0.0
            sums[r, c, _DISTINCT] += distinct if distinct < math.inf else 0.0
            sums[r, c, _SATURATION] += (strongest - min(red, green, blue)) / (strongest + 8)
            sums[r, c, _GLARING] += light >= GLARE_FROM
            before = light
            if 0 < r <= ROWS and 0 < c <= COLUMNS:
                peaks[0], peaks[1], peaks[2] = max(peaks[0], evidence), max(peaks[1], light), min(peaks[2], light)
    return sums, peaks


@part
def _region_means(sums: Floats) -> Floats:
    """Means over each region's unmasked pixels, or 0 if it has none. `_ALL` and `_OPEN` stay counts."""
    means = np.zeros((len(_REGIONS), _SUMS))
    for region in range(len(_REGIONS)):
        for r in range(ROWS + 2):
            for c in range(COLUMNS + 2):
                if _REGIONS[region, r, c]:
                    for i in range(_SUMS):
                        means[region, i] += sums[r, c, i]
        for i in range(_OPEN + 1, _SUMS):
            means[region, i] /= max(means[region, _OPEN], 1.0)
    return means


@part
def _name_features(sums: Floats, peaks: Floats, width: float, off_screen: float, out: Floats) -> None:
    """Fill `out` in the order of FEATURES."""
    means = _region_means(sums)
    window, box, ring, core, left, right, sides = means[0], means[1], means[2], means[3], means[4], means[5], means[6]
    above, below, above_and_below, columns = means[7], means[8], means[9], means[10:]
    densest_column = densest_cell = most_distinct = 0.0
    for c in range(COLUMNS):
        densest_column = max(densest_column, columns[c, _COLOUR])
        most_distinct = max(most_distinct, columns[c, _DISTINCT])
        for r in range(ROWS):
            cell, at = sums[r + 1, c + 1], _GRID_AT + 2 * (r * COLUMNS + c)
            count = max(cell[_OPEN], 1.0)
            densest_cell = max(densest_cell, cell[_SURE] / count)
            out[at] = cell[_COLOUR] / count
            out[at + 1] = cell[_LIGHT] / count - ring[_LIGHT] if cell[_OPEN] else 0.0
    named = (
        box[_COLOUR],
        core[_COLOUR],
        box[_COLOUR] - ring[_COLOUR],
        core[_COLOUR] - sides[_COLOUR],
        min(left[_COLOUR], right[_COLOUR]),
        above[_COLOUR],
        below[_COLOUR],
        densest_column,
        box[_SURE],
        core[_SURE],
        box[_SURE] - ring[_SURE],
        densest_cell,
        core[_EVIDENCE],
        core[_EVIDENCE] - sides[_EVIDENCE],
        core[_EVIDENCE] - above_and_below[_EVIDENCE],
        peaks[0],
        box[_TEXTURE],
        core[_TEXTURE] - sides[_TEXTURE],
        math.sqrt(max(box[_LIGHT_SQUARED] - box[_LIGHT] ** 2, 0.0)),
        core[_DISTINCT],
        most_distinct,
        box[_DISTINCT] - above_and_below[_DISTINCT],
        abs(above[_LIGHT] - below[_LIGHT]),
        core[_SATURATION],
        core[_SATURATION] - sides[_SATURATION],
        core[_LIGHT],
        ring[_LIGHT],
        peaks[1],
        peaks[1] - ring[_LIGHT],
        ring[_LIGHT] - peaks[2],
        window[_GLARING],
        width,
        off_screen,
        1 - box[_OPEN] / max(box[_ALL], 1.0),
        (core[_ALL] - core[_OPEN]) / max(core[_ALL], 1.0),
        box[_BEHIND],
        core[_BEHIND],
        box[_CLEAR_COLOUR],
    )
    for i in range(_GRID_AT):
        out[i] = named[i]


@part
def _describe_neighbours(box: Box, nearer: Floats, out: Floats) -> None:
    """A box is wider than most of its objects, so only the middle of a nearer one is sure to hide anything."""
    width, height, most = box[2] - box[0], box[3] - box[1], 0.0
    out.fill(0.0)
    for i in range(len(nearer)):
        middle, half = (nearer[i, 0] + nearer[i, 2]) / 2, (nearer[i, 2] - nearer[i, 0]) / 2
        down = max(min(box[3], nearer[i, 3]) - max(box[1], nearer[i, 1]), 0.0) / height
        share = down * (min(box[2], middle + half) - max(box[0], middle - half)) / width
        out[0] = max(out[0], down * (min(box[2], middle + half / 2) - max(box[0], middle - half / 2)) / width)
        out[1] = max(out[1], share * nearer[i, 4])
        if share > most:
            most, out[2], out[3] = share, 2 * half / width, abs(box[0] + width / 2 - middle) / half


@part
def describe(view: Floats, box: Box, window: Edges, step: int, nearer: Floats, out: Floats) -> None:
    """Fill `out` with the FEATURES, up to the spots, of a window that `read_window` has read. Likenesses are 0."""
    cell_rows = cells_along(window[1], step, view.shape[0], box[1], box[3], ROWS)
    cell_columns = cells_along(window[0], step, view.shape[1], box[0], box[2], COLUMNS)
    sums, peaks = _sum_cells(view, cell_rows, cell_columns)
    width, height = box[2] - box[0], box[3] - box[1]
    across = (min(box[2], window[2]) - max(box[0], window[0])) / width
    down = (min(box[3], window[3]) - max(box[1], window[1])) / height
    _name_features(sums, peaks, width, 1 - across * down, out)
    _describe_neighbours(box, nearer, out[_NEIGHBOURS_AT:SPOTS_AT])
