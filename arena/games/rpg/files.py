"""The files that a role-playing pilot's options name."""

from collections.abc import Callable, Mapping
from pathlib import Path

from arena.errors import BadInput
from pilot.rpg.books.book import Book, BookError, encode_books
from pilot.rpg.books.compiler import open_books

NONE = ("none", "off")
MOST_BOOKS = 16

Shipped = Mapping[str, Callable[[], Book]]


def find_books(shipped: Shipped, names: list[str], base: Path) -> list[Book]:
    """Each name is one of the game's own books, or a file."""
    if len(names) > MOST_BOOKS:
        raise BadInput(f"a pilot reads at most {MOST_BOOKS} books, not {len(names)}")
    books: list[Book] = []
    for name in dict.fromkeys(names):
        path = base / Path(name).expanduser()
        try:
            books += [shipped[name.lower()]()] if name.lower() in shipped else open_books(path)
        except BookError as error:
            own = f"; the game's own books are {', '.join(shipped)}" if shipped and name.isalpha() else ""
            raise BadInput(f"{error}{own}") from None
    return books


def pack_books(shipped: Shipped, text: str | None, base: Path) -> bytes:
    if text is None and not shipped:
        raise BadInput("this game has no book of its own, and the pilot does only what one licenses: add books=FILE")
    if text is None:
        names = list(shipped)
    elif text.lower() in NONE:
        names = []
    else:
        names = [text] if (base / text).is_file() else [name.strip() for name in text.split("+")]
    if not all(names):
        raise BadInput("a name is missing: join books with +, as in books=manual+guide.pdf, or write books=none")
    return encode_books(find_books(shipped, names, base))
