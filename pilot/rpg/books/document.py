"""A book as its reader leaves it: headings and paragraphs, each on its page."""

import re
import unicodedata
from typing import NamedTuple

LINES_PER_PAGE = 50
"""For Markdown, and for text without form feeds."""
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u2060\ue000-\uf8ff\ufeff\ufffe\uffff]")
QUOTES = str.maketrans("“”„«»’‘", '"""""\'\'')


class Block(NamedTuple):
    """A heading has a `level`, from 1. A `quoted` paragraph is someone's words, and no advice."""

    page: int
    text: str
    level: int = 0
    quoted: bool = False


class Document(NamedTuple):
    pages: int
    blocks: list[Block]


def tidy(text: str) -> str:
    """One line, with ligatures spelt out and typographic quotes made straight."""
    return " ".join(unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).translate(QUOTES).split())
