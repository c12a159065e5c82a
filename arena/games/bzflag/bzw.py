"""Reads BZFlag's .bzw maps."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import Struct

from arena.errors import BadInput
from arena.games.bzflag import bzw_grammar as grammar
from arena.games.bzflag import bzw_shapes as shapes
from arena.games.bzflag.bzw_syntax import LARGEST_NUMBER, Block, Document, mistake
from pilot.tank.ground import Ground
from pilot.tank.world import Obstacle, World

MOST_CHARACTERS = 2_000_000
MOST_OBSTACLES = 10_000
MOST_STATEMENTS = 500_000
"""With each use of a definition or a named transform counted afresh, as the engine must work through them."""
DEEPEST_GROUP = 32
SMALLEST_SIDE, DEFAULT_SIDE, LARGEST_SIDE = 200.0, 800.0, 4000.0
LEAST_OPEN_SHARE = 0.05


class Map(Struct, frozen=True):
    """`world` is what pilots know of a map and `text` is what the engine is given. `notes` say what was left out."""

    world: World
    text: str
    notes: tuple[str, ...] = ()


def read(path: Path) -> Map:
    try:
        # Old maps have comments in many encodings, and comments are dropped.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return parse(file.read(MOST_CHARACTERS + 1))
    except OSError as error:
        raise BadInput(f"cannot read the map {path}: {error.strerror}") from error
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def parse(text: str) -> Map:
    if len(text) > MOST_CHARACTERS:
        raise BadInput(f"a map may be up to {MOST_CHARACTERS:,} characters long")
    document = Document(text)
    if not document.blocks:
        raise BadInput("the map has no 'world' block and no objects")
    world = World(_side(document.world), _Builder(document).obstacles())
    if Ground(world, 0.0).open_share < LEAST_OPEN_SHARE:
        raise BadInput(f"under {LEAST_OPEN_SHARE:.0%} of the ground is free, and tanks spawn only on the ground")
    notes = tuple(f"left out: {what} (first on line {line})" for what, line in document.left_out.items())
    return Map(world, "\n".join(document.clean_lines) + "\n", notes)


def _side(world: Block | None) -> float:
    if world is None:
        return DEFAULT_SIDE
    side = 2 * world.numbers("size", DEFAULT_SIDE / 2)[0]
    if not SMALLEST_SIDE <= side <= LARGEST_SIDE:
        limits = f"from {SMALLEST_SIDE / 2:g} to {LARGEST_SIDE / 2:g}"
        raise mistake(world.all("size")[-1].line, f"the world's size, which is half its side, must be {limits}")
    return side


class _Builder:
    """Expands groups into the obstacles that they place."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._statements = self._obstacles = 0
        self._transforms: dict[str, tuple[shapes.Matrix, int]] = {}
        for name, block in document.named["transform"].items():
            before = self._statements
            self._transforms[name] = self._moves(block), self._statements - before

    def obstacles(self) -> tuple[Obstacle, ...]:
        for blocks in (self._document.blocks, *self._document.definitions.values()):
            for block in blocks:
                _check(block)
        return tuple(self._place(self._document.blocks, np.eye(4), ()))

    def _place(self, blocks: list[Block], groups: shapes.Matrix, within: tuple[str, ...]) -> Iterator[Obstacle]:
        for block in blocks:
            self._spend(block.line, 10 + len(block.statements))
            if block.kind == "group":
                yield from self._place_group(block, groups, within)
            elif block.kind in shapes.DEFAULT_SIZES:
                for obstacle in shapes.obstacles(block, self._moves(block), groups):
                    self._obstacles += 1
                    if self._obstacles > MOST_OBSTACLES:
                        raise mistake(block.line, f"the map comes to more than {MOST_OBSTACLES:,} obstacles")
                    yield obstacle

    def _place_group(self, group: Block, groups: shapes.Matrix, within: tuple[str, ...]) -> Iterator[Obstacle]:
        if group.label not in self._document.definitions:
            raise mistake(group.line, f"there is no 'define' named {group.label!r}")
        if group.label in within or len(within) >= DEEPEST_GROUP:
            raise mistake(group.line, f"a group cannot hold itself, nor lie over {DEEPEST_GROUP} groups deep")
        matrix = _bounded(group.line, groups @ self._moves(group) @ shapes.placement(group))
        members = self._place(self._document.definitions[group.label], matrix, (*within, group.label))
        return shapes.passing(group, members)

    def _moves(self, block: Block) -> shapes.Matrix:
        matrix = np.eye(4)
        for statement in block.all(*grammar.MOVES):
            if statement.keyword == "xform":
                move, steps = self._transforms[statement.words[0]]
            else:
                move, steps = shapes.movement(statement.keyword, statement.numbers), 1
            self._spend(statement.line, steps)
            matrix = _bounded(statement.line, move @ matrix)
        return matrix

    def _spend(self, line: int, statements: int) -> None:
        self._statements += statements
        if self._statements > MOST_STATEMENTS:
            raise mistake(line, f"groups and transforms expand to more than {MOST_STATEMENTS:,} statements")


def _bounded(line: int, matrix: shapes.Matrix) -> shapes.Matrix:
    if np.abs(matrix).max() > LARGEST_NUMBER:
        raise mistake(line, f"this moves or scales by more than {LARGEST_NUMBER:.0f} in all")
    return matrix


def _check(block: Block) -> None:
    """What the engine asks of a block beyond its grammar, even in a definition that nothing uses."""
    if block.kind == "base" and not (block.all("color") and all(1 <= s.numbers[0] <= 4 for s in block.all("color"))):
        raise mistake(block.line, "a base needs a 'color' from 1 to 4")
    if block.kind == "group" and not (block.label and all(s.numbers[0] <= 4 for s in block.all("team"))):
        raise mistake(block.line, "a group needs the name of a 'define', and any 'team' must be from 0 to 4")
    if block.kind == "link" and not (block.all("from") and block.all("to")):
        raise mistake(block.line, "a link needs a 'from' and a 'to'")
    if block.kind == "tetra":
        corners = np.array([statement.numbers for statement in block.all("vertex")])
        if len(corners) != 4 or abs(np.linalg.det(corners[1:] - corners[0])) < 1e-6:
            raise mistake(block.line, "a tetra needs four vertices that are not in one plane")
        if (first := block.all("vertex", "normals", "texcoords")[0]).keyword != "vertex":
            raise mistake(first.line, f"{first.keyword!r} must follow a vertex")
