"""Step 6, deciding: boosted trees as plain data, scored in a batch and printed as rules."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numba import njit
from numpy.typing import NDArray


class Split(Struct, frozen=True, array_like=True):
    """Go to `low` if the numbered feature is at most `at`. A number in place of a split adds to the log odds."""

    feature: int
    at: float
    low: "Split | float"
    high: "Split | float"


Tree = Split | float


class Forest:
    """Trees laid out flat for the kernel."""

    def __init__(self, trees: Sequence[Tree], features: int) -> None:
        links: list[tuple[int, int, int]] = []
        values: list[float] = []

        def add(node: Tree) -> int:
            if isinstance(node, Split):
                if not 0 <= node.feature < features:
                    raise ValueError(f"a tree uses feature {node.feature}, and there are {features}")
                links.append((node.feature, add(node.low), add(node.high)))
                values.append(node.at)
            else:
                links.append((-1, 0, 0))
                values.append(node)
            return len(links) - 1

        self._roots = np.array([add(tree) for tree in trees], np.int32)
        self._links = np.array(links, np.int32).reshape(-1, 3)
        self._values = np.array(values, np.float64)

    def scores(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """From 0 to 1 for each row of features."""
        return _scores(rows, self._roots, self._links, self._values)


@njit(cache=True)
def _scores(
    rows: NDArray[np.float64], roots: NDArray[np.int32], links: NDArray[np.int32], values: NDArray[np.float64]
) -> NDArray[np.float64]:
    scores = np.empty(len(rows))
    for row in range(len(rows)):
        odds = 0.0
        for node in roots:
            while links[node, 0] >= 0:
                node = links[node, 1 + (rows[row, links[node, 0]] > values[node])]
            odds += values[node]
        scores[row] = 1 / (1 + math.exp(-odds))
    return scores


def rules(trees: Sequence[Tree], names: Sequence[str]) -> list[str]:
    """Every leaf as a sentence, weightiest first. Leaves with the same conditions make one rule."""
    weights: dict[tuple[str, ...], float] = {}
    for tree in trees:
        for conditions, weight in _leaves(tree, names, ()):
            weights[conditions] = weights.get(conditions, 0.0) + weight
    return [
        f"{'if ' + ' and '.join(conditions) + ', then' if conditions else 'always'} "
        f"{abs(weight):.4f} {'for' if weight > 0 else 'against'}"
        for conditions, weight in sorted(weights.items(), key=lambda rule: -abs(rule[1]))
    ]


def _leaves(node: Tree, names: Sequence[str], path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], float]]:
    if isinstance(node, Split):
        yield from _leaves(node.low, names, (*path, f"{names[node.feature]} is at most {node.at:g}"))
        yield from _leaves(node.high, names, (*path, f"{names[node.feature]} is over {node.at:g}"))
    else:
        yield path, node
