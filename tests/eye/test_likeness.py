"""Likenesses tell a pattern from scenery of the very same colours."""

import numpy as np
import pytest

from eye.claims import Claim, Rect
from eye.features import LIKENESS_FEATURES
from eye.gallery import Gallery
from eye.likeness import compare, lay_on_grid, unpack
from eye.samples import Labelled

WINDOW, BOX = Rect(0, 0, 32, 32), (0.0, 0.0, 32.0, 32.0)
BEYOND_CHANCE = LIKENESS_FEATURES.index("share of cells that agree beyond chance")


def pattern(seed, light=1.0):
    blocks = np.random.default_rng(seed).integers(20, 250, (8, 8, 3))
    return (np.kron(blocks, np.ones((4, 4, 1))) * light).astype(np.uint8)


def agreement(pixels, stored):
    compare(
        lay_on_grid(pixels.ravel(), WINDOW[:], WINDOW[:], BOX), unpack(stored), out := np.zeros(len(LIKENESS_FEATURES))
    )
    return out[BEYOND_CHANCE]


@pytest.fixture(scope="module")
def gallery():
    """Each of two poses was sighted in one fold, three times."""
    gallery = Gallery()
    for pose in (0, 1):
        for light in (0.5, 0.7, 1):
            gallery.add(Labelled(Claim(1, "robot", 9, 0), BOX, 1, 0), BOX, pattern(pose, light), WINDOW, fold=pose)
    return gallery


def test_a_pose_is_known_in_dim_light_and_half_covered_and_other_patterns_are_not(gallery):
    stored, covered = gallery.likenesses([]), pattern(1)
    covered[:, 16:] = pattern(7)[:, 16:]
    assert len(unpack(stored)) == 2
    assert agreement(pattern(0, light=0.3), stored) > 0.7
    assert agreement(covered, stored) > 0.3
    assert max(agreement(pattern(seed), stored) for seed in range(2, 30)) < 0.15


def test_a_fold_that_is_left_out_leaves_no_trace(gallery):
    assert agreement(pattern(1), gallery.likenesses([1])) < 0.15 < agreement(pattern(0), gallery.likenesses([1]))
    assert gallery.likenesses([0, 1]) == b""
