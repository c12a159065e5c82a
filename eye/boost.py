"""Fitting an eye's decisions to rows of features: the trees, their threshold and the aim."""

import math
from itertools import combinations
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from eye.aim import Aim, Aimer
from eye.features import BOX_WIDTH, SPOT_TINTS, Floats
from eye.gate import MAX_FALSE_RATE, MIN_RECALL
from eye.trees import Split, Tree, score_of

Bools = NDArray[np.bool_]

FALSE_COST = 200
"""Confirming 1% of hidden claims is as bad as missing this many percent of visible ones."""

_SEEDED = {
    "max_bin": 63,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "lambda_l2": 1.0,
    "seed": 0,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
DECIDING = {"objective": "binary", "num_iterations": 500, "max_depth": 2, "learning_rate": 0.1, "feature_fraction": 0.4}
DECIDING_WITH_LIKENESSES = DECIDING | {"num_iterations": 350, "max_depth": 6, "min_data_in_leaf": 60, "lambda_l2": 5.0}
AIMING = {
    "objective": "huber",
    "alpha": 2.0,
    "num_iterations": 120,
    "max_depth": 5,
    "num_leaves": 20,
    "learning_rate": 0.25,
    "feature_fraction": 0.7,
}


def fit_trees(rows: Floats, visible: Bools, deep: bool = False) -> list[Tree]:
    """Visible and hidden claims weigh the same in all."""
    weights = np.where(visible, 0.5 / visible.mean(), 0.5 / (1 - visible.mean()))
    return _boost(DECIDING_WITH_LIKENESSES if deep else DECIDING, rows, visible, weights)


def fit_threshold(log_odds: Floats, visible: Bools) -> float:
    """From claims that the trees had not seen: the score whose errors cost least.

    It is at least 0.5, and uses at most half of each of the gate's two allowances. Where no score can, it uses as
    little as it can of the one that is fuller, and never more of the allowance for hidden claims than there is.
    """
    hidden, shown = np.sort(log_odds[~visible]), np.sort(log_odds[visible])
    if not len(hidden) or not len(shown):
        return 0.5
    levels = np.unique(log_odds)
    cuts = np.append((levels[:-1] + levels[1:]) / 2, levels[-1] + 1).clip(0)
    false, missed = 1 - np.searchsorted(hidden, cuts) / len(hidden), np.searchsorted(shown, cuts) / len(shown)
    used = np.maximum(missed / (1 - MIN_RECALL), false / MAX_FALSE_RATE)
    costs = np.where(used <= 0.5, missed + FALSE_COST * false, FALSE_COST + used)
    return score_of(float(cuts[np.where(false <= MAX_FALSE_RATE, costs, math.inf).argmin()]))


def fit_aim(rows: Floats, columns: Floats) -> Aim:
    """`columns` say where visible objects truly are. Beacons are used only if they clearly beat the centroid."""

    def error(beacons: tuple[str, str] | None) -> float:
        guesses, _ = Aimer(Aim(beacons, [])).clues(rows)
        return float(np.abs(guesses - columns).mean()) * (1.1 if beacons else 1.0)

    beacons = min([None, *combinations(SPOT_TINTS, 2)], key=error)
    guesses, clues = Aimer(Aim(beacons, [])).clues(rows)
    widths = rows[:, BOX_WIDTH]
    # A wide object's error is worth more pixels, up to a point: the very nearest are few.
    weights = np.minimum(widths / np.median(widths), 5.0)
    return Aim(beacons, _boost(AIMING, clues, 100 * (columns - guesses) / widths, weights))


def _boost(settings: dict[str, Any], rows: Floats, wanted: Floats | Bools, weights: Floats) -> list[Tree]:
    # Bagging cannot take a share of one row.
    few = {"bagging_freq": 0} if len(rows) < 2 else {}
    booster = lightgbm.train(_SEEDED | settings | few, lightgbm.Dataset(rows, wanted, weight=weights))
    return [_plain(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]


def _plain(node: dict[str, Any]) -> Tree:
    """Numbers are cut short, so that the printed rules are exactly the ones that decide."""
    if "leaf_value" in node:
        return round(float(node["leaf_value"]), 4)
    at = round(float(f"{node['threshold']:.4g}"), 6) + 0.0
    return Split(node["split_feature"], at, _plain(node["left_child"]), _plain(node["right_child"]))
