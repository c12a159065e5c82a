"""Likenesses: how a box's picture compares with the usual looks of its kind, whatever the light.

A box is laid on a grid. Cells run quarter by quarter, so that each half of the box can be compared by itself when the
other half is covered.
"""

import math

import numpy as np
from numpy.typing import NDArray

from eye.claims import Box
from eye.compiled import kernel, part, summing_part
from eye.features import Edges, Floats, pixel_at

Cells = NDArray[np.float32]

SIDE = 16
CELLS, QUARTER = SIDE**2, SIDE**2 // 4
MOST_PIXELS = 1500
BRIGHTNESS = 70
"""A likeness is stored at this root mean square."""

# The planes of a grid or of a likeness. All hold whole numbers, so their sums are exact in any order.
PRESENT, RED, GREEN, BLUE, SQUARED, PLANES = range(6)
_CELL_COUNT, _SEEN, _KNOWN, _SEEN_SQUARED, _KNOWN_SQUARED, _PRODUCT, _SUMS = 0, 1, 4, 7, 8, 9, 10
_REGIONS = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1]], np.float64)
_GRAIN = 0.002
"""Flat patches would match by chance, so every pattern is taken to have this much noise."""


def unpack(stored: bytes) -> Cells:
    """Each likeness is stored as planes of red, green and blue. Black cells are no part of it."""
    if len(stored) % (3 * CELLS):
        raise ValueError(f"a likeness holds {3 * CELLS} bytes")
    colours = np.frombuffer(stored, np.uint8).reshape(-1, 3, CELLS).astype(np.float32)
    squared = (colours**2).sum(axis=1, keepdims=True)
    return np.concatenate((squared > 0, colours, squared), axis=1, dtype=np.float32)


@kernel
def lay_on_grid(rgb: NDArray[np.uint8], patch: Edges, window: Edges, box: Box) -> Cells:
    """The mean colour of each cell. In a small box, many cells have no pixel."""
    grid, width, height = np.zeros((PLANES, CELLS), np.float32), box[2] - box[0], box[3] - box[1]
    step = max(1, math.ceil(math.sqrt(width * height / MOST_PIXELS)))
    for y in range(max(window[1], math.floor(box[1])), min(window[3], math.ceil(box[3])), step):
        row = math.floor((y + 0.5 - box[1]) / height * SIDE)
        for x in range(max(window[0], math.floor(box[0])), min(window[2], math.ceil(box[2])), step):
            column, half = math.floor((x + 0.5 - box[0]) / width * SIDE), SIDE // 2
            if 0 <= row < SIDE and 0 <= column < SIDE:
                cell = (row // half * 2 + column // half) * QUARTER + row % half * half + column % half
                red, green, blue = pixel_at(rgb, patch, x, y)
                grid[PRESENT, cell] += 1
                grid[RED, cell] += red
                grid[GREEN, cell] += green
                grid[BLUE, cell] += blue
    for cell in range(CELLS):
        if grid[PRESENT, cell]:
            for plane in (RED, GREEN, BLUE):
                mean = math.floor(grid[plane, cell] / grid[PRESENT, cell] + 0.5)
                grid[plane, cell] = mean
                grid[SQUARED, cell] += mean * mean
            grid[PRESENT, cell] = 1
    return grid


@summing_part
def _sum_quarter(grid: Cells, likeness: Cells, first: int, sums: Floats) -> None:
    """Over the cells that both have."""
    count = red = green = blue = its_red = its_green = its_blue = squared = its_squared = product = np.float32(0)
    for offset in range(QUARTER):
        cell = np.uint64(first + offset)
        present, own = grid[PRESENT, cell], likeness[PRESENT, cell]
        count += present * own
        red += grid[RED, cell] * own
        green += grid[GREEN, cell] * own
        blue += grid[BLUE, cell] * own
        its_red += likeness[RED, cell] * present
        its_green += likeness[GREEN, cell] * present
        its_blue += likeness[BLUE, cell] * present
        squared += grid[SQUARED, cell] * own
        its_squared += likeness[SQUARED, cell] * present
        product += (
            grid[RED, cell] * likeness[RED, cell]
            + grid[GREEN, cell] * likeness[GREEN, cell]
            + grid[BLUE, cell] * likeness[BLUE, cell]
        )
    sums[0], sums[1], sums[2], sums[3], sums[4] = count, red, green, blue, its_red
    sums[5], sums[6], sums[7], sums[8], sums[9] = its_green, its_blue, squared, its_squared, product


@part
def _sum_region(quarters: Floats, region: int, sums: Floats) -> None:
    for i in range(_SUMS):
        sums[i] = 0.0
        for quarter in range(4):
            sums[i] += _REGIONS[region, quarter] * quarters[quarter, i]


@part
def _dot(sums: Floats, one: int, other: int) -> float:
    return sums[one] * sums[other] + sums[one + 1] * sums[other + 1] + sums[one + 2] * sums[other + 2]  # type: ignore[no-any-return]


@part
def _correlation(sums: Floats) -> tuple[float, float]:
    """Of the two patterns, with each colour's mean taken off; and how many standard errors that is."""
    count = max(sums[_CELL_COUNT], 1.0)
    seen = sums[_SEEN_SQUARED] - _dot(sums, _SEEN, _SEEN) / count
    known = sums[_KNOWN_SQUARED] - _dot(sums, _KNOWN, _KNOWN) / count
    shared = sums[_PRODUCT] - _dot(sums, _SEEN, _KNOWN) / count
    spread = max(seen * known, shared * shared) + _GRAIN * count * sums[_KNOWN_SQUARED] + 1
    return shared / math.sqrt(spread), shared * math.sqrt(max(count - 2, 0.0) / (spread - 0.9 * shared * shared))


@part
def _hue_gap(sums: Floats) -> float:
    return 1 - _dot(sums, _SEEN, _KNOWN) / math.sqrt(_dot(sums, _SEEN, _SEEN) * _dot(sums, _KNOWN, _KNOWN) + 1)


@part
def _agreement(grid: Cells, cell: int, red: float, green: float, blue: float, slack: float) -> float:
    apart = (grid[RED, cell] - red) ** 2 + (grid[GREEN, cell] - green) ** 2 + (grid[BLUE, cell] - blue) ** 2
    return (slack / (slack + apart)) ** 2  # type: ignore[no-any-return]


@part
def _count_agreeing(grid: Cells, likeness: Cells, out: Floats) -> None:
    """Cells that have the likeness's colour, against cells elsewhere in the box that happen to. Cover costs little."""
    cells, gains, count = np.empty(CELLS, np.int64), np.empty(CELLS), 0
    for cell in range(CELLS):
        if grid[PRESENT, cell] and likeness[PRESENT, cell]:
            cells[count], gains[count] = cell, math.sqrt((grid[SQUARED, cell] + 1) / likeness[SQUARED, cell])
            count += 1
    if count < 2:
        return
    ordered = np.sort(gains[:count])
    for tenths in (3, 5, 7):
        gain, agreeing, by_chance = ordered[tenths * count // 10], 0.0, 0.0
        for i in range(count):
            cell = cells[i]
            red, green, blue = gain * likeness[RED, cell], gain * likeness[GREEN, cell], gain * likeness[BLUE, cell]
            slack = (0.07 * (red + green + blue) + 4) ** 2
            agreeing += _agreement(grid, cell, red, green, blue, slack)
            for third in (1, 2):
                other = i + third * count // 3 + 1
                by_chance += _agreement(grid, cells[other - count * (other >= count)], red, green, blue, slack) / 2
        strength = (agreeing - by_chance) / math.sqrt(by_chance + 1)
        if strength > out[0]:
            out[0], out[1], out[2] = strength, agreeing / count, by_chance / count
            out[3] = (agreeing - by_chance) / count


@kernel
def compare(grid: Cells, likenesses: Cells, out: Floats) -> None:
    """Fill `out`, which holds zeros, with the LIKENESS_FEATURES."""
    quarters, sums = np.empty((4, _SUMS)), np.empty(_SUMS)
    best, strongest = np.zeros(len(_REGIONS), np.int64), np.zeros(len(_REGIONS))
    for number in range(len(likenesses)):
        for quarter in range(4):
            _sum_quarter(grid, likenesses[number], quarter * QUARTER, quarters[quarter])
        for region in range(len(_REGIONS)):
            _sum_region(quarters, region, sums)
            correlation, strength = _correlation(sums)
            if strength > strongest[region]:
                best[region], strongest[region], at = number, strength, 3 * min(region, 1)
                if strength > out[at]:
                    out[at], out[at + 1], out[at + 2] = strength, correlation, _hue_gap(sums)
                if region == 0:
                    out[6] = 1 - sums[_PRODUCT] / math.sqrt(sums[_SEEN_SQUARED] * sums[_KNOWN_SQUARED])
                    out[7], out[8] = sums[_CELL_COUNT], math.sqrt(sums[_SEEN_SQUARED] / sums[_KNOWN_SQUARED])
    out[9], out[10] = likenesses[best[0], PRESENT].sum(), grid[PRESENT].sum()
    tried = np.zeros(len(likenesses), np.bool_)
    for winner in best:
        if not tried[winner]:
            tried[winner] = True
            _count_agreeing(grid, likenesses[winner], out[11:])


@kernel
def resemblances(grids: Cells, likenesses: Cells) -> Floats:
    """Of each grid to each likeness, from 0 to 1. A match of few cells counts for less."""
    found, quarters, sums = np.empty((len(grids), len(likenesses))), np.empty((4, _SUMS)), np.empty(_SUMS)
    for row in range(len(grids)):
        for number in range(len(likenesses)):
            for quarter in range(4):
                _sum_quarter(grids[row], likenesses[number], quarter * QUARTER, quarters[quarter])
            _sum_region(quarters, 0, sums)
            found[row, number] = max(_correlation(sums)[0], 0.0) ** 2 * sums[_CELL_COUNT] / (sums[_CELL_COUNT] + 8)
    return found
