"""A compiled book, and the file that holds some."""

from typing import Literal

import msgspec
from msgspec import Struct

from pilot.rpg.books.goals import Fact, Goal

FORMAT = 1
KIND = "arena-books"

StepKind = Literal["go", "talk", "take", "search", "use", "equip", "kill"]
Effect = Literal["", "opens", "finishes"]


class BookError(ValueError):
    """A book that cannot be read, with the reason in words for its owner."""


class Card(Struct, frozen=True, omit_defaults=True):
    """One sentence. `goals` are those that its own text speaks of, and `chapter` is the place that it is about."""

    book: str
    page: int
    text: str
    goals: tuple[Goal, ...] = ()
    chapter: str = ""

    @property
    def cite(self) -> str:
        return f"{self.book}, p. {self.page}"


class Step(Struct, frozen=True, omit_defaults=True):
    """One instruction of a walkthrough. Names are the book's: compare them with the game's by `same_name`.

    `target` is a place, person, item, thing or creature. It is empty for "whatever there is": every hostile, item
    or container. `aliases` are what else the game may call it. `place` is where to do it, or for `go` where to set
    out from. `heading` is the way to go, or the part of the map to look in, and `point` a pair of coordinates.

    `say` holds the lines or topics of a conversation in order, and `avoid` those that the book warns against.
    `effect` is what the book says that the step does to `quest`, and `gains` the items that it brings. `level` is
    the least that the book advises, and `until_level` the one at which to stop. What the book does not say is empty.
    """

    kind: StepKind
    target: str
    card: Card
    aliases: tuple[str, ...] = ()
    place: str = ""
    heading: str = ""
    point: tuple[float, float] | None = None
    say: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    quest: str = ""
    effect: Effect = ""
    gains: tuple[str, ...] = ()
    count: int = 1
    level: int = 0
    until_level: int = 0
    optional: bool = False


class BookQuest(Struct, frozen=True, omit_defaults=True):
    """`words` mark a line as this quest's: the stems of its text, less those of any other quest's name."""

    name: str
    page: int
    places: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


class Chapter(Struct, frozen=True, omit_defaults=True):
    """What a book says of one place. `people` are in the book's order, and `opening` is its first instruction."""

    place: str
    page: int
    people: tuple[str, ...] = ()
    opening: Card | None = None


class SkillTarget(Struct, frozen=True):
    """Raise `skill` to `value`, or without limit if it is None. A value of 0 says to spend nothing on it."""

    skill: str
    value: int | None
    card: Card


class Perk(Struct, frozen=True):
    name: str
    card: Card


class Match(Struct, frozen=True, array_like=True):
    """The card at this index is in force whenever some fact holds. `weight` is 1 for that fact's best page."""

    card: int
    weight: float


class Book(Struct, frozen=True, omit_defaults=True):
    """`skills` are in the book's order, and `perks` run from the best to the worst that it would take at all.

    `avoided` are the lines of dialogue that it warns against.
    """

    title: str
    pages: int
    cards: tuple[Card, ...]
    retrieved: dict[Fact, tuple[Match, ...]] = {}
    chapters: tuple[Chapter, ...] = ()
    quests: tuple[BookQuest, ...] = ()
    steps: tuple[Step, ...] = ()
    avoided: tuple[str, ...] = ()
    skills: tuple[SkillTarget, ...] = ()
    perks: tuple[Perk, ...] = ()


class _Label(Struct):
    kind: str
    format: int


class _File(_Label):
    books: list[Book]


def encode_books(books: list[Book]) -> bytes:
    return msgspec.json.encode(_File(KIND, FORMAT, books))


def decode_books(content: bytes) -> list[Book]:
    try:
        label = msgspec.json.decode(content, type=_Label)
        if label.kind != KIND:
            raise BookError("it is not a compiled book")
        if label.format != FORMAT:
            raise BookError(f"it is in format {label.format}, and this version reads {FORMAT}: compile it again")
        books = msgspec.json.decode(content, type=_File).books
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BookError(f"it is not a compiled book, or is damaged ({error})") from None
    for book in books:
        if any(not 0 <= match.card < len(book.cards) for found in book.retrieved.values() for match in found):
            raise BookError("it is damaged: it refers to a card that it does not hold")
    return books
