"""Learning the likenesses of one kind of object from the claims on it that were visible."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eye.claims import Box, Rect
from eye.likeness import BRIGHTNESS, PRESENT, RED, SQUARED, Cells, lay_on_grid, resemblances, unpack
from eye.pixels import cut
from eye.samples import Labelled, Pixels

MOST_LIKENESSES = 128
MOST_SIGHTINGS, MOST_CANDIDATES = 3000, 800
LEAST_GAIN = 0.6
"""A further likeness must raise the sum of all resemblances by this much."""
OWN_CELL, OWN_IN_LIKENESS = 0.7, 0.6
WELL_LIT = 40


def _pack(colours: NDArray[np.floating], own: NDArray[np.bool_]) -> bytes:
    return bytes((np.rint(colours).clip(1, 255) * own[:, None]).astype(np.uint8).tobytes())


class Gallery:
    """A few sightings that between them resemble all the rest are chosen, and each is averaged with its followers."""

    def __init__(self) -> None:
        self._sightings: list[tuple[float, int, Cells, NDArray[np.bool_]]] = []

    def add(self, one: Labelled, box: Box, pixels: Pixels, window: Rect, fold: int) -> None:
        """`pixels` cover `window`. Without a silhouette, the whole box is taken for the object."""
        grid = lay_on_grid(pixels.ravel(), window[:], window[:], box)
        own = grid[PRESENT] > 0
        if one.silhouette:
            shape = np.repeat(cut(one.silhouette.mask(), one.silhouette.rect, window).ravel(), 3) * np.uint8(255)
            own = lay_on_grid(shape, window[:], window[:], box)[RED] > 255 * OWN_CELL
        if own.sum() >= 2 and (light := float(np.sqrt(grid[SQUARED, own].mean()))):
            self._sightings.append((own.sum() * one.visible**2 * min(light, WELL_LIT), fold, grid, own))

    def likenesses(self, left_out: Collection[int | None]) -> bytes:
        if not self._sightings:
            return b""
        folds, colours, own, present, resemblance = self._compared
        rows = np.flatnonzero([fold not in left_out for fold in folds])
        candidates = rows[rows < resemblance.shape[1]]
        chosen = candidates[_cover(resemblance[np.ix_(rows, candidates)])]
        if not len(chosen):
            return b""
        to_chosen = resemblance[np.ix_(rows, chosen)]
        weights = np.zeros((len(chosen), len(folds)), np.float32)
        weights[to_chosen.argmax(axis=1), rows] = to_chosen.max(axis=1) ** 2
        weights[np.arange(len(chosen)), chosen] = 1
        shown = weights @ own + 1e-6
        means = np.tensordot(weights, colours * own[:, None], 1) / shown[:, None]
        return _pack(means, shown > OWN_IN_LIKENESS * (weights @ present) + 1e-5)

    @cached_property
    def _compared(self) -> tuple[tuple[int, ...], Cells, NDArray[np.bool_], Cells, NDArray[np.float32]]:
        """The clearest sightings first, and how each resembles each of the very clearest."""
        _, folds, sighted, owns = zip(*sorted(self._sightings, key=lambda one: -one[0])[:MOST_SIGHTINGS], strict=True)
        grids, own = np.array(sighted), np.array(owns)
        light = np.sqrt((grids[:, SQUARED] * own).sum(axis=1) / own.sum(axis=1))
        colours = grids[:, RED:SQUARED] * (BRIGHTNESS / light).astype(np.float32)[:, None, None]
        candidates = unpack(_pack(colours[:MOST_CANDIDATES], own[:MOST_CANDIDATES]))
        sizes = own[:MOST_CANDIDATES].sum(axis=1)
        resemblance = resemblances(grids, candidates) * np.minimum(sizes / np.percentile(sizes, 75), 1)
        return folds, colours, own, grids[:, PRESENT], resemblance.astype(np.float32)


def _cover(resemblance: NDArray[np.float32]) -> list[int]:
    """Columns, each the one that most raises the rows' best resemblance."""
    best, gains, chosen = np.zeros(len(resemblance), np.float32), resemblance.sum(axis=0), list[int]()
    while len(gains) and len(chosen) < MOST_LIKENESSES and gains.max() > LEAST_GAIN:
        # Gains only ever fall, so a column that still leads after its own is worked out again is the best.
        column = int(gains.argmax())
        gains[column] = np.maximum(resemblance[:, column] - best, 0).sum()
        if gains.argmax() == column and gains[column] > LEAST_GAIN:
            chosen.append(column)
            best = np.maximum(best, resemblance[:, column])
    return chosen
