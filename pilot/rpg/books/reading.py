"""Opens a user's file with the reader for its kind."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from pilot.rpg.books.book import BookError
from pilot.rpg.books.document import Document
from pilot.rpg.books.layout import read_text
from pilot.rpg.books.markdown import read_markdown

MOST_BYTES = 200 * 2**20
MOST_LETTERS = 5_000_000
MARKDOWN = (".md", ".markdown")
OTHER_KINDS = re.compile(rb"PK\x03\x04|\x1f\x8b|\xd0\xcf\x11\xe0|\{\\rtf|\x89PNG|\xff\xd8\xff|\s*<(?i:!doctype|html)")
TERMINAL_STYLES = re.compile(r"\x1b\[[\d;]*m|.\x08")
"""Colours and overstrikes, which a manual saved from a terminal has."""
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BookError("it is not a file" if path.exists() else "there is no such file")
        if path.stat().st_size > MOST_BYTES:
            raise BookError(f"it is over {MOST_BYTES // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise BookError(error.strerror) from None


def read_document(content: bytes, suffix: str) -> Document:
    if content.startswith(b"%PDF-") or suffix.lower() == ".pdf":
        from pilot.rpg.books.pdf import read_pdf

        document = read_pdf(content)
        _limit(sum(len(block.text) for block in document.blocks))
        return document
    if OTHER_KINDS.match(content):
        raise BookError("it is not PDF, Markdown or plain text: save it as one of those")
    _limit(len(content))
    decoded = from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    if decoded is None or "\0" in str(decoded):
        raise BookError("it is not PDF, Markdown or plain text: save it as one of those, text in UTF-8")
    text = re.sub(r"\r+\n?", "\n", TERMINAL_STYLES.sub("", str(decoded)))
    return read_markdown(text) if suffix.lower() in MARKDOWN else read_text(text)


def _limit(letters: int) -> None:
    if letters > MOST_LETTERS:
        raise BookError(f"it holds over {MOST_LETTERS:,} characters of text")
