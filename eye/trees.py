"""Boosted trees as plain data, summed in a batch and printed as rules."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from eye.compiled import kernel


class Split(Struct, frozen=True, array_like=True):
    """Go to `low` if the numbered feature is at most `at`. A number in place of a split is a leaf."""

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

    def sums(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each row of features, the sum of the leaves that it reaches."""
        return _sums(rows, self._roots, self._links, self._values)


def score_of(log_odds: float) -> float:
    """From 0 to 1."""
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


@kernel
def _sums(
    rows: NDArray[np.float64], roots: NDArray[np.int32], links: NDArray[np.int32], values: NDArray[np.float64]
) -> NDArray[np.float64]:
    sums = np.zeros(len(rows))
    for row in range(len(rows)):
        for node in roots:
            while links[node, 0] >= 0:
                node = links[node, 1 + (rows[row, links[node, 0]] > values[node])]
            sums[row] += values[node]
    return sums


def rules(trees: Sequence[Tree], names: Sequence[str], more: str = "for", less: str = "against") -> list[str]:
    """Every leaf as a sentence, weightiest first. Leaves with the same conditions make one rule."""
    weights: dict[tuple[str, ...], float] = {}
    for tree in trees:
        for conditions, weight in _leaves(tree, names, ()):
            weights[conditions] = weights.get(conditions, 0.0) + weight
    return [
        f"{'if ' + ' and '.join(conditions) + ', then' if conditions else 'always'} "
        f"{abs(weight):.4f} {more if weight > 0 else less}"
        for conditions, weight in sorted(weights.items(), key=lambda rule: -abs(rule[1]))
    ]


def _leaves(node: Tree, names: Sequence[str], path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], float]]:
    if isinstance(node, Split):
        yield from _leaves(node.low, names, (*path, f"{names[node.feature]} is at most {node.at:g}"))
        yield from _leaves(node.high, names, (*path, f"{names[node.feature]} is over {node.at:g}"))
    else:
        yield path, node
