"""Reads Markdown."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pilot.rpg.books.document import LINES_PER_PAGE, Block, Document, tidy

FRONT_MATTER = re.compile(r"\A---\n.*?\n---$", re.DOTALL | re.MULTILINE)
BOLD_LINE = re.compile(r"(\*\*|__)[^*_\n]{1,80}(?<![.,])\1")
BOLD_LEVEL = 7


def read_markdown(text: str) -> Document:
    text = FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    blocks, level, quotes, line = [], 0, 0, 0
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        line = token.map[0] if token.map else line
        page = line // LINES_PER_PAGE + 1
        if token.type.startswith("heading"):
            level = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type.startswith("blockquote"):
            quotes += token.nesting
        elif token.type == "inline":
            bold = BOLD_LEVEL if token.level == 1 and BOLD_LINE.fullmatch(token.content) else 0
            blocks.append(Block(page, _plain(token), level or bold, quotes > 0))
        elif token.type in ("fence", "code_block"):
            blocks.append(Block(page, tidy(token.content), quoted=True))
    return Document(text.rstrip().count("\n") // LINES_PER_PAGE + 1, [block for block in blocks if block.text])


def _plain(inline: Token) -> str:
    shown = (each for each in inline.children or () if each.type not in ("html_inline", "image"))
    return tidy("".join(" " if each.type.endswith("break") else each.content for each in shown))
