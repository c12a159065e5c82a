"""Seeded random maps."""

import random

SIDE = 800
FEWEST, MOST = 12, 30
"""Of boxes, and again of pyramids: the range of the game's own random maps."""


def generate(seed: int) -> str:
    """The .bzw text of a map of boxes and pyramids. Everything stands on the ground, and most of the ground is free."""
    # Only `random()` is promised to give the same numbers in every version of Python.
    dice = random.Random(f"map {seed}").random

    def between(low: float, high: float) -> float:
        return low + (high - low) * dice()

    def building(kind: str, half_x: float, half_y: float, height: float) -> str:
        x, y = between(-SIDE / 2, SIDE / 2), between(-SIDE / 2, SIDE / 2)
        return (
            f"{kind}\n  position {x:.2f} {y:.2f} 0\n  size {half_x:.2f} {half_y:.2f} {height:.2f}\n"
            f"  rotation {between(0, 360):.1f}\nend\n"
        )

    blocks = [f"world\n  size {SIDE // 2}\nend\n"]
    for _ in range(int(between(FEWEST, MOST + 1))):
        blocks.append(building("box", between(12, 44), between(12, 44), between(5, 24)))
    for _ in range(int(between(FEWEST, MOST + 1))):
        half = between(5, 13)
        blocks.append(building("pyramid", half, half * between(0.8, 1.25), between(6, 26)))
    return "".join(blocks)
