"""The obstacles that one object of a .bzw map stands for."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from msgspec.structs import replace

from arena.games.bzflag import bzw_grammar as grammar
from arena.games.bzflag.bzw_boxes import Points, cover_face, cover_solid
from arena.games.bzflag.bzw_syntax import Block, mistake
from pilot.tank.world import Obstacle

Matrix = Points
"""Four by four, acting on columns."""

DEFAULT_SIZES = {
    **dict.fromkeys(("box", "meshbox"), (30.0, 30.0, 9.42)),
    **dict.fromkeys(("pyramid", "meshpyr"), (8.2, 8.2, 10.25)),
    **dict.fromkeys(("arc", "cone", "sphere"), (10.0, 10.0, 10.0)),
    **dict.fromkeys(("mesh", "tetra", "group"), (1.0, 1.0, 1.0)),
    "base": (60.0, 60.0, 1.0),
    "teleporter": (0.56, 4.48, 20.16),
}
DEFAULT_BORDER = 1.12
MOST_DIVISIONS = 128
MOST_WEDGES = 16

_PLAIN = {"name", "position", "size", "rotation", "flipz", *grammar.PASSING}
_SQUARE = [(x, y, 0.0) for x in (-1.0, 1.0) for y in (-1.0, 1.0)]
_UPSIDE_DOWN = np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, 1], [0, 0, 0, 1]])


def movement(keyword: str, numbers: list[float]) -> Matrix:
    """The matrix of a `shift`, `scale`, `shear` or `spin`."""
    matrix = np.eye(4)
    if keyword == "shift":
        matrix[:3, 3] = numbers
    elif keyword == "scale":
        matrix[:3, :3] = np.diag(numbers)
    elif keyword == "shear":
        matrix[0, 2], matrix[1, 2], matrix[2, 0] = numbers
    elif length := math.hypot(*numbers[1:]):
        x, y, z = (number / length for number in numbers[1:])
        cross, angle = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), math.radians(numbers[0])
        matrix[:3, :3] += math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
    return matrix


def placement(block: Block) -> Matrix:
    """An object's own size, then rotation, then position."""
    turn = movement("spin", [*block.numbers("rotation", 0), 0, 0, 1])
    return movement("shift", _position(block)) @ turn @ movement("scale", _size(block))


def passing(block: Block, parts: Iterable[Obstacle]) -> Iterator[Obstacle]:
    """The parts, open to whatever the block lets through."""
    said = {statement.keyword for statement in block.all(*grammar.PASSING)}
    tanks, shots = bool(said - {"shootthrough"}), bool(said - {"drivethrough"})
    for part in parts:
        yield replace(part, drive_through=part.drive_through or tanks, shoot_through=part.shoot_through or shots)


def obstacles(block: Block, own: Matrix, groups: Matrix) -> Iterator[Obstacle]:
    """`own` is the object's shifts, scales, shears and spins, and `groups` is that of the groups round it."""
    match block.kind:
        case "mesh":
            yield from _mesh(block, groups @ own @ placement(block))
            return
        case "base":
            # Without flags, the engine puts a solid box in a base's place.
            yield _classic(block, groups)
            return
        case "teleporter":
            parts = [_classic(block, groups)]
        case "box" | "pyramid" if all(statement.keyword in _PLAIN for statement in block.statements):
            parts = [_classic(block, groups)]
        case "box":
            parts = _block("box", groups @ own @ placement(block))
        case "pyramid":
            flip = _UPSIDE_DOWN if _flipped(block) else np.eye(4)
            parts = _block("pyramid", groups @ own @ placement(block) @ flip)
        case "tetra":
            parts = cover_solid(_moved(groups @ own, [vertex.numbers for vertex in block.all("vertex")]))
        case _:
            parts = _round(block, groups @ own)
    yield from passing(block, parts)


def _position(block: Block) -> list[float]:
    return block.numbers("position", 0, 0, 10 if block.kind == "sphere" else 0)


def _size(block: Block) -> list[float]:
    said = block.all("size", "radius")
    return (said[-1].numbers * 3)[:3] if said else list(DEFAULT_SIZES[block.kind])


def _flipped(block: Block) -> bool:
    return block.kind in ("pyramid", "meshpyr") and (bool(block.all("flipz")) or _size(block)[2] < 0)


def _moved(matrix: Matrix, points: object) -> Points:
    moved: Points = np.array(points, dtype=float) @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def _classic(block: Block, groups: Matrix) -> Obstacle:
    """The engine keeps plain boxes, pyramids and teleporters upright and square, however their group is moved."""
    axes = (groups @ movement("spin", [*block.numbers("rotation", 0), 0, 0, 1]))[:3, :3]
    x, y, z = _moved(groups, _position(block)).tolist()
    half_x, half_y, height = (np.abs(_size(block)) * np.linalg.norm(axes, axis=0)).tolist()
    inverted = bool(axes[2, 2] < 0)
    box = Obstacle("box", x, y, z - height * inverted, half_x, half_y, height, math.atan2(axes[1, 0], axes[0, 0]))
    if block.kind == "pyramid":
        return replace(box, kind="pyramid", flipped=_flipped(block) != inverted)
    if block.kind == "teleporter":
        (border,) = block.numbers("border", DEFAULT_BORDER)
        if border < 0 or not half_y + border or not height:
            raise mistake(block.line, "a teleporter needs a breadth, a height and a border of 0 or more")
        return replace(box, kind="teleporter", half_y=half_y + border, border=border)
    return box


def _block(kind: Literal["box", "pyramid"], matrix: Matrix) -> list[Obstacle]:
    """A unit box or pyramid after any move: exact if it is still upright and square."""
    (xx, yx, zx, x), (xy, yy, zy, y), (xz, yz, height, z), _ = matrix.tolist()
    half_x, half_y = math.hypot(xx, xy), math.hypot(yx, yy)
    if max(abs(zx), abs(zy), abs(xz), abs(yz)) < 1e-3 and abs(xx * yx + xy * yy) <= 1e-6 * half_x * half_y:
        flipped = kind == "pyramid" and height < 0
        return [Obstacle(kind, x, y, min(z, z + height), half_x, half_y, abs(height), math.atan2(xy, xx), flipped)]
    top = [(x, y, 1.0) for x, y, _ in _SQUARE] if kind == "box" else [(0.0, 0.0, 1.0)]
    return cover_solid(_moved(matrix, _SQUARE + top))


def _round(block: Block, matrix: Matrix) -> list[Obstacle]:
    """Arcs, cones and spheres, and the meshboxes and meshpyrs that the engine builds as four-sided arcs and cones."""
    kind = block.kind
    square = kind in ("meshbox", "meshpyr")
    divisions = int(block.numbers("divisions", 4 if square or kind == "sphere" else 16)[0])
    sweep = math.radians(min(max(block.numbers("angle", 360)[0], -360), 360))
    (ratio,) = block.numbers("ratio", 1)
    half_x, half_y, height = (abs(length) for length in _size(block))
    fewest = 1 if kind == "sphere" else int(abs(sweep) / math.pi + 1e-6) + 1
    if not fewest <= divisions <= MOST_DIVISIONS:
        raise mistake(block.line, f"this {kind} needs from {fewest} to {MOST_DIVISIONS} divisions")
    if min(half_x, half_y, height, ratio, abs(sweep), *map(abs, block.numbers("texsize"))) < 1e-6 or ratio > 1:
        raise mistake(block.line, f"a {kind}'s size, angle, ratio and texsize cannot be 0, nor its ratio above 1")
    (start,) = block.numbers("rotation", 0)
    matrix = matrix @ movement("shift", _position(block))
    if square:
        matrix = matrix @ movement("spin", [start, 0, 0, 1])
        if _flipped(block):
            matrix = matrix @ movement("shift", [0, 0, _size(block)[2]]) @ movement("scale", [1, 1, -1])
    matrix = matrix @ movement("scale", [half_x, half_y, height])
    if square and (divisions, abs(sweep), ratio) == (4, math.tau, 1):
        return _block("box" if kind == "meshbox" else "pyramid", matrix)
    radius, start = (math.sqrt(2), 45) if square else (1, start)
    if kind == "sphere":
        latitudes = np.linspace(0 if block.all("hemisphere") else -math.pi / 2, math.pi / 2, 5)
        profile, divisions = [(0.0, math.sin(latitudes[0])), *zip(np.cos(latitudes), np.sin(latitudes), strict=True)], 8
    elif kind in ("cone", "meshpyr"):
        profile = [(0, 0), (radius, 0), (0, 1)]
    else:
        profile = list(itertools.product((radius * (1 - ratio), radius), (0, 1)))
    angles = math.radians(start) + np.linspace(0, sweep, min(divisions, MOST_WEDGES) + 1)
    wedges = (
        [(r * math.cos(angle), r * math.sin(angle), z) for angle in sides for r, z in profile]
        for sides in itertools.pairwise(angles)
    )
    return [box for wedge in wedges for box in cover_solid(_moved(matrix, wedge))]


def _mesh(block: Block, matrix: Matrix) -> Iterator[Obstacle]:
    vertices = _moved(matrix, np.reshape([statement.numbers for statement in block.all("vertex")], (-1, 3)))
    counts = {"vertices": len(vertices), "normals": len(block.all("normal")), "texcoords": len(block.all("texcoord"))}
    first_said = {statement.keyword: statement for statement in reversed(block.all(*grammar.PASSING))}.values()
    for face in block.faces:
        corners = [int(index) for index in face.numbers("vertices")]
        for keyword, count in counts.items():
            indices = face.numbers(keyword)
            if not corners or (indices and (len(indices) != len(corners) or max(indices) >= count)):
                raise mistake(face.line, f"this face's {keyword} must give each corner a number below {count}")
        # A face takes on only what its mesh has said above it.
        inherited = [statement for statement in first_said if statement.line < face.line]
        yield from passing(Block(face.line, "face", "", face.statements + inherited), cover_face(vertices[corners]))
