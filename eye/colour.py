"""Class colour: how much likelier each colour is on one kind of object than on anything else."""

import numpy as np
from numpy.typing import NDArray

from eye.compiled import kernel, part

LEVELS = 16
BINS = LEVELS**3
STEPS_PER_NAT = 16
"""A table holds log-likelihood ratios as signed bytes, in sixteenths."""

# Levels are closer in the dark, where night puts every colour.
_LEVEL = (LEVELS * (np.arange(256) / 256) ** 0.6).astype(np.int64)


@part
def colour_bin(red: int, green: int, blue: int) -> int:
    return (_LEVEL[red] * LEVELS + _LEVEL[green]) * LEVELS + _LEVEL[blue]  # type: ignore[no-any-return]


@kernel
def colour_bins(pixels: NDArray[np.uint8]) -> NDArray[np.int16]:
    bins = np.empty(pixels.shape[:2], np.int16)
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            bins[y, x] = colour_bin(pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2])
    return bins
