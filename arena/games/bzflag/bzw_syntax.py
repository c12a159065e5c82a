"""Checks the text of a .bzw map and sorts it into blocks. Only what has been checked is written out for the engine."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from PIL import ImageColor

from arena.errors import BadInput
from arena.games.bzflag import bzw_grammar as grammar

LARGEST_NUMBER = 1e6
LONGEST_WORD = 200
MOST_WORDS = 256
"""On a line, which also bounds the corners of a face."""

_PATTERNS = {
    "number": re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"),
    "index": re.compile(r"\+?[0-9]+"),
}
_OWN_TEXTURE = re.compile(r"[\w-]+(\.png)?", re.ASCII)


def mistake(line: int, problem: str) -> BadInput:
    return BadInput(f"line {line}: {problem}")


class Statement(NamedTuple):
    line: int
    keyword: str
    words: list[str]

    @property
    def numbers(self) -> list[float]:
        return [float(word) for word in self.words]


@dataclass
class Block:
    """An object, from its opening line to its `end`. `label` is a teleporter's name, or the definition of a group."""

    line: int
    kind: str
    label: str = ""
    statements: list[Statement] = field(default_factory=list)
    faces: list["Block"] = field(default_factory=list)

    def all(self, *keywords: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.keyword in keywords]

    def numbers(self, keyword: str, *default: float) -> list[float]:
        """As in the engine, the last of several statements counts."""
        found = self.all(keyword)
        return found[-1].numbers if found else list(default)


class Document:
    """`blocks` stand in the world itself. `left_out` has the first line of each thing that the engine will not get."""

    def __init__(self, text: str) -> None:
        self.blocks: list[Block] = []
        self.definitions: dict[str, list[Block]] = {}
        self.named: dict[str, dict[str, Block]] = {kind: {} for kind in grammar.NAMED_BLOCKS}
        self.world: Block | None = None
        self.left_out: dict[str, int] = {}
        self.clean_lines: list[str] = []
        self._lines = _statements(text)
        self._read_blocks(self.blocks, None)

    def _read_blocks(self, blocks: list[Block], definition: Statement | None) -> None:
        for opening in self._lines:
            line, kind, words = opening
            if kind == "enddef" and definition:
                return
            if kind in grammar.LEFT_OUT_BLOCKS:
                self._skip(opening, grammar.LEFT_OUT_BLOCKS[kind])
            elif kind in grammar.BLOCKS:
                blocks.append(self._read_object(opening))
            elif kind == "define":
                if definition or not words or words[0] in self.definitions:
                    raise mistake(line, "'define' needs a name of its own, and cannot stand inside another 'define'")
                self.clean_lines.append(f"define {words[0]}")
                self._read_blocks(self.definitions.setdefault(words[0], []), opening)
                self.clean_lines.append("enddef")
            elif kind == "include":
                raise mistake(line, "'include' is not allowed; paste the other file's text here instead")
            elif kind in ("end", "enddef"):
                raise mistake(line, f"this {kind!r} closes nothing")
            else:
                raise mistake(line, f"{kind!r} is not a kind of object{_hint(kind, grammar.BLOCKS)}")
        if definition:
            raise mistake(definition.line, "this 'define' has no 'enddef'")

    def _read_object(self, opening: Statement) -> Block:
        line, kind, words = opening
        labels = words[:1] if kind in ("teleporter", "group") else []
        if len(words) > len(labels):
            self.left_out.setdefault("surplus words", line)
        block = Block(line, kind, "".join(labels))
        self._read_body(block, grammar.BLOCKS[kind], "end")
        if kind == "world":
            if self.world:
                raise mistake(line, f"there is already a 'world' block, on line {self.world.line}")
            self.world = block
        if kind in self.named and (names := block.all("name")):
            name = names[-1].words[0]
            if name in self.named[kind] or name[0].isdigit():
                raise mistake(names[-1].line, f"a {kind}'s name must be new and not start with a digit: {name!r}")
            self.named[kind][name] = block
        return block

    def _read_body(self, block: Block, signatures: grammar.Signatures, closing: str) -> None:
        self.clean_lines.append(f"{block.kind} {block.label}".strip())
        for statement in self._lines:
            line, keyword, _ = statement
            if keyword == closing:
                self.clean_lines.append(closing)
                return
            if keyword in grammar.BLOCKS or keyword in grammar.LEFT_OUT_BLOCKS or keyword in ("end", "enddef"):
                break
            if block.kind == "mesh" and keyword == "face":
                block.faces.append(Block(line, "face"))
                self._read_body(block.faces[-1], grammar.FACE, "endface")
            elif block.kind == "mesh" and keyword == "drawinfo":
                self._skip(statement, "drawInfo", nested=("lod", "radarlod", "matref", "material"))
            elif checked := self._checked(statement, block.kind, signatures):
                block.statements.append(checked)
                self.clean_lines.append(" ".join([" ", checked.keyword, *checked.words]))
        raise mistake(block.line, f"this {block.kind!r} has no {closing!r}")

    def _skip(self, opening: Statement, what: str, nested: tuple[str, ...] = ()) -> None:
        self.left_out.setdefault(what, opening.line)
        depth = 1
        for _, keyword, _ in self._lines:
            if not nested and keyword in grammar.BLOCKS:
                break
            depth += (keyword in nested) - (keyword == "end")
            if not depth:
                return
        raise mistake(opening.line, f"this {opening.keyword!r} has no 'end'")

    def _checked(self, statement: Statement, kind: str, signatures: grammar.Signatures) -> Statement | None:
        """A statement in its plainest spelling, or None if it is left out."""
        line, keyword, words = statement
        if keyword not in signatures and words:
            longer = f"{keyword} {words[0].lower()}"
            if longer in signatures or words[0].lower() in grammar.LEFT_OUT_PROPERTIES:
                keyword, words = longer, words[1:]
        action = keyword.split()[-1]
        if action in grammar.LEFT_OUT_PROPERTIES:
            self.left_out.setdefault(grammar.LEFT_OUT_PROPERTIES[action], line)
            return None
        if keyword not in signatures:
            raise mistake(line, f"a {kind} has no property {keyword!r}{_hint(keyword, signatures)}")
        words = self._arguments(Statement(line, keyword, words), signatures[keyword])
        if action in ("texture", "addtexture") and not _OWN_TEXTURE.fullmatch(words[0]):
            self.left_out.setdefault("textures from addresses and paths", line)
            return None
        return Statement(line, keyword, words)

    def _arguments(self, statement: Statement, signature: tuple[str, ...]) -> list[str]:
        line, keyword, words = statement
        if signature == ("colour",):
            words = _colour_numbers(statement)
            signature = ("number",) * (4 if len(words) > 3 else 3)
        if signature and signature[-1].endswith("..."):
            signature = signature[:-1] + (signature[-1][:-3],) * max(len(words) - len(signature) + 1, 1)
        for word, kind in zip(words, signature, strict=False):
            if kind in _PATTERNS and not (_PATTERNS[kind].fullmatch(word) and abs(float(word)) <= LARGEST_NUMBER):
                wanted = "whole numbers from 0" if kind == "index" else "numbers such as -12.5, of a size"
                raise mistake(line, f"{keyword!r} takes {wanted} up to {LARGEST_NUMBER:.0f}, not {word!r}")
            means_none = word == "-1" and kind in ("dynamiccolor", "texturematrix")
            if kind in self.named and word not in self.named[kind] and not means_none:
                raise mistake(line, f"no {kind} named {word!r} comes before this line")
        if len(words) < len(signature):
            raise mistake(line, f"{keyword!r} needs {len(signature)} value(s) on its line, and has {len(words)}")
        if len(words) > len(signature) and keyword != "name":
            self.left_out.setdefault("surplus words", line)
        return words[: len(signature)]


def _statements(text: str) -> Iterator[Statement]:
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        if len(words) > MOST_WORDS or max(map(len, words)) > LONGEST_WORD:
            raise mistake(number, f"a line may hold {MOST_WORDS} words of up to {LONGEST_WORD} characters")
        if not "".join(words).isprintable():
            raise mistake(number, "this is not plain text; save the map as UTF-8")
        keyword = words[0].lower()
        yield Statement(number, grammar.SYNONYMS.get(keyword, keyword), words[1:])


def _colour_numbers(statement: Statement) -> list[str]:
    line, _, words = statement
    if not words or not words[0][0].isalpha():
        return words
    if words[0].lower() not in ImageColor.colormap:
        raise mistake(line, f"{words[0]!r} is not a CSS colour name; give red, green and blue from 0 to 1 instead")
    return [f"{channel / 255:.3f}" for channel in ImageColor.getrgb(words[0])] + words[1:]


def _hint(word: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {match!r}?" for match in difflib.get_close_matches(word, list(known), 1))
