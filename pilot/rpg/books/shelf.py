"""The books that a pilot holds, arranged so that a decision costs a look-up."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pilot.rpg.books.book import Book, BookQuest, Card, Chapter, decode_books
from pilot.rpg.books.goals import OFFERS, Fact, Goal
from pilot.rpg.books.words import name_key, name_keys, same_name

REMEMBERED = 4096
SPEECH = (Goal.TALK, Goal.REPLY)


class Advice(NamedTuple):
    """`licences` gives the best card in force for each goal that any speaks of. `votes` adds up their weights."""

    licences: Mapping[Goal, Card]
    votes: Mapping[Goal, float]


class _Tally:
    """The card with the highest rank licenses a goal, and of equals the first."""

    def __init__(self) -> None:
        self.best: dict[Goal, tuple[float, Card]] = {}
        self.votes: dict[Goal, float] = {}

    def add(self, goal: Goal, card: Card, rank: float, votes: float) -> None:
        self.votes[goal] = self.votes.get(goal, 0) + votes
        if goal not in self.best or rank > self.best[goal][0]:
            self.best[goal] = (rank, card)

    def merge(self, other: "_Tally") -> None:
        for goal, (rank, card) in other.best.items():
            self.add(goal, card, rank, other.votes[goal])


class Shelf:
    """`steps` are the plan. They, `quests`, `skills` and `perks` keep the order of the books."""

    def __init__(self, books: Iterable[Book] = ()) -> None:
        self.books = tuple(books)
        self.steps = tuple(step for book in self.books for step in book.steps)
        self.quests = tuple(quest for book in self.books for quest in book.quests)
        self.skills = tuple(target for book in self.books for target in book.skills)
        self.perks = tuple(perk for book in self.books for perk in book.perks)
        self.avoided = tuple(line for book in self.books for line in book.avoided)
        self._by_fact = {fact: self._retrieved(fact) for fact in Fact}
        self._quests = {name_key(quest.name): quest for quest in reversed(self.quests)}
        self._chapters = lru_cache(REMEMBERED)(self._chapters_for)
        self._local = lru_cache(REMEMBERED)(self._in_chapter)
        self.advise = lru_cache(REMEMBERED)(self._advise)
        self.people = lru_cache(REMEMBERED)(self._people)

    @staticmethod
    def load(books: "Shelf | Path | str | None") -> "Shelf":
        """Takes a compiled file, which is what the arena makes of the option `books`. None gives an empty shelf."""
        if isinstance(books, Shelf):
            return books
        return _decode(Path(books).read_bytes()) if books else Shelf()

    def quest(self, game_name: str) -> BookQuest | None:
        names = (game_name, game_name.partition(",")[0])
        return next(filter(None, (self._quests.get(name_key(name)) for name in names)), None)

    def _advise(self, facts: frozenset[Fact], place: str = "", present: tuple[str, ...] = ()) -> Advice:
        """`present` holds the names of the creatures about."""
        tally = _Tally()
        for fact in Fact:
            if fact in facts:
                tally.merge(self._by_fact[fact])
        keys = frozenset[str]().union(*map(name_keys, present))
        tally.merge(self._local(place, tuple(name for name in self.people(place) if name_key(name) in keys)))
        return Advice({goal: card for goal, (_, card) in tally.best.items()}, tally.votes)

    def _people(self, place: str, quest: str = "") -> tuple[str, ...]:
        """Whom the chapter for this place names, in its order, but with those of this quest first."""
        named = dict.fromkeys(name for _, chapter in self._chapters(place) for name in chapter.people)
        first = found.people if (found := self.quest(quest)) else ()
        return tuple(sorted(named, key=lambda name: name not in first))

    def _retrieved(self, fact: Fact) -> _Tally:
        tally = _Tally()
        for book in self.books:
            for match in book.retrieved.get(fact, ()):
                card = book.cards[match.card]
                for goal in card.goals:
                    tally.add(goal, card, match.weight + (goal in OFFERS[fact]), match.weight)
        return tally

    def _chapters_for(self, place: str) -> list[tuple[Book, Chapter]]:
        """A map without a chapter of its own takes that of the place which its name begins with."""
        chapters = [(book, chapter) for book in self.books for chapter in book.chapters]
        own = [pair for pair in chapters if same_name(pair[1].place, place)]
        return own or [pair for pair in chapters if name_key(place).startswith(f"{name_key(pair[1].place)} ")]

    def _in_chapter(self, place: str, present: tuple[str, ...]) -> _Tally:
        tally = _Tally()
        for book, chapter in self._chapters(place):
            cards = [card for card in book.cards if card.chapter == chapter.place]
            naming = [card for card in cards if any(name in card.text for name in present)]
            pages = {card.page for card in naming}
            opening = [chapter.opening] if chapter.opening else []
            for card in dict.fromkeys([*opening, *(card for card in cards if card.page in pages)]):
                for goal in card.goals:
                    tally.add(goal, card, 3 if goal in SPEECH and card in naming else 1, 1)
        return tally


@lru_cache(8)
def _decode(content: bytes) -> Shelf:
    return Shelf(decode_books(content))
