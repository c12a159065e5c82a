"""Reads BZFlag's .bzw maps."""

import math
from pathlib import Path

from msgspec import Struct

from arena.errors import BadInput
from pilot.tank.world import Obstacle, World


class Map(Struct, frozen=True):
    """`world` is what pilots know of a map, and `text` is what the engine is given."""

    world: World
    text: str


def read(path: Path) -> Map:
    return parse(path.read_text(encoding="utf-8-sig"))


def parse(text: str) -> Map:
    size, obstacles, kind = 800.0, [], ""
    values: dict[str, list[float]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        match line.partition("#")[0].lower().split():
            case []:
                pass
            case ["world" | "box" | "pyramid" as kind]:
                values = {"position": [0, 0, 0], "size": [30, 30, 9.42], "rotation": [0]}
            case ["position" | "size" | "rotation" as key, *numbers]:
                values[key] = [float(word) for word in numbers]
            case ["end"] if kind == "world":
                size = 2 * values["size"][0]
            case ["end"]:
                (x, y, z), (half_x, half_y, height) = values["position"], values["size"]
                turn = math.radians(values["rotation"][0])
                obstacles.append(Obstacle("box" if kind == "box" else "pyramid", x, y, z, half_x, half_y, height, turn))
            case _:
                raise BadInput(f"line {number}: cannot read {line.strip()!r}")
    return Map(World(size, tuple(obstacles)), text)
