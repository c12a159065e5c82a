"""Finds the headings and paragraphs among the lines of a printed page or a text file."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pilot.rpg.books.document import LINES_PER_PAGE, Block, Document, tidy
from pilot.rpg.books.sentences import split_sentences

RULE = re.compile(r"([-=~*_#+])(?: ?[-=~*_#+]){2,}")
BULLET = re.compile(r"(?:[-*•–▪◦]|\d{1,3}[.)]) ")
NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)[.)]? (?=[^\W\da-z])")
ENDED = re.compile(r"""[.!?:]["')]*$""")
FRAME = "-=~*_#+| "
LONGEST_HEADING = 70
PLAIN_LEVEL = 9


class Line(NamedTuple):
    """An empty one parts paragraphs. Where type tells, a heading comes with its `level`."""

    page: int
    text: str
    level: int = 0


def read_text(text: str) -> Document:
    if "\f" in text:
        sheets = text.rstrip().split("\f")
        pages = [[Line(page, tidy(row)) for row in sheet.split("\n")] for page, sheet in enumerate(sheets, 1)]
        return lay_out(pages)
    lines = [Line(number // LINES_PER_PAGE + 1, tidy(row)) for number, row in enumerate(text.rstrip().split("\n"))]
    return Document(lines[-1].page, list(_blocks(_with_headings(lines))))


def lay_out(pages: list[list[Line]]) -> Document:
    lines: list[Line] = []
    for page in _without_margins(pages):
        if lines and ENDED.search(lines[-1].text):
            lines.append(Line(lines[-1].page, ""))
        lines += page
    typeset = any(line.level for line in lines)
    return Document(len(pages), list(_blocks(lines if typeset else _with_headings(lines))))


def _without_margins(pages: list[list[Line]]) -> Iterator[list[Line]]:
    """Drops running heads, feet and page numbers: the outer lines that many pages share, digits aside."""

    def shape(line: Line) -> str:
        return re.sub(r"\d+", "0", line.text)

    written = [[index for index, line in enumerate(page) if line.text] for page in pages]
    outer = [{*each[:1], *each[-1:]} for each in written]
    seen = Counter(text for page, ends in zip(pages, outer, strict=True) for text in {shape(page[i]) for i in ends})
    running = {text for text, count in seen.items() if count >= max(3, len(pages) / 3) and not ENDED.search(text)}
    for page, indices, ends in zip(pages, written, outer, strict=True):
        if kept := [index for index in indices if index not in ends or shape(page[index]) not in running]:
            yield page[kept[0] : kept[-1] + 1]


def _with_headings(lines: list[Line]) -> list[Line]:
    texts = ["", *(line.text for line in lines), ""]
    found = []
    for line, before, after in zip(lines, texts, texts[2:], strict=False):
        bare = line.text.strip(FRAME)
        if not bare:
            found.append(Line(line.page, ""))
        elif level := _level(line.text, before, after):
            found.append(Line(line.page, bare, level))
        else:
            found.append(line)
    return found


def _level(text: str, before: str, after: str) -> int:
    bare = text.strip(FRAME)
    if len(bare) > LONGEST_HEADING or before.strip(FRAME) or bare[0].islower():
        return 0
    if RULE.fullmatch(after) and (before or not re.search(r"(?<!\.)\.$", bare)):
        return 1 if after[0] in "=#*" else 2
    if hashes := re.match(r"#+ ", text):
        return len(hashes[0]) - 1
    if re.match(r"(?i)(?:side )?(?:quest|mission)(?: \d+)?: ", bare):
        return PLAIN_LEVEL
    if re.search(r"""[.,;"]$""", bare):
        return 0
    if number := NUMBERED.match(bare):
        return 0 if after else number[1].count(".") + 1
    if bare.isupper() or (text[0] in "=*#" and text[-1] == text[0]):
        return 1
    return PLAIN_LEVEL if not after and not BULLET.match(text) and len(bare.split()) <= 8 and bare[-1] != ":" else 0


def _blocks(lines: list[Line]) -> Iterator[Block]:
    held: list[Line] = []
    for line in [*lines, Line(0, "")]:
        bullet = BULLET.match(line.text)
        if held and (
            not line.text or line.level or (bullet and (ENDED.search(held[-1].text) or bullet[0][0] in "-*•"))
        ):
            yield from _paragraph(held)
            held = []
        if line.level:
            yield Block(line.page, line.text, line.level)
        elif line.text:
            held.append(line._replace(text=line.text[bullet.end() :]) if bullet and not held else line)


def _paragraph(lines: list[Line]) -> Iterator[Block]:
    """One block for each page that it is on. A sentence belongs to the page where it begins."""
    starts: dict[int, int] = {}
    pieces, length = [], 0
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        starts.setdefault(line.page, length)
        broken = following and re.search(r"[a-z]-$", line.text) and following.text[0].islower()
        pieces.append(line.text[:-1] if broken else f"{line.text} ")
        length += len(pieces[-1])
    text = "".join(pieces).strip()
    quoted = bool(re.fullmatch(r'"[^"]*"(?: ?[-–—]+[^.]{1,60})?|> .*', text))
    on_page: dict[int, list[str]] = {}
    later, page, at = sorted(starts, reverse=True), lines[0].page, 0
    for sentence in split_sentences(text):
        at = text.find(sentence, at)
        while later and starts[later[-1]] <= at:
            page = later.pop()
        on_page.setdefault(page, []).append(sentence)
        at += len(sentence)
    return (Block(page, " ".join(sentences), quoted=quoted) for page, sentences in on_page.items())
