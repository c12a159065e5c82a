"""What some books would withhold from a pilot, and what they name."""

from collections import Counter
from itertools import chain, compress, product

from msgspec import Struct

from pilot.rpg.books.book import Card
from pilot.rpg.books.goals import Fact, Goal, offered
from pilot.rpg.books.shelf import Shelf


class Verdict(Struct, frozen=True):
    """Of all combinations of facts, those that make the goal applicable and those of them that leave it unlicensed.

    `licence` is the card behind it when every fact holds, and `example` a smallest combination that withholds it.
    """

    goal: Goal
    applicable: int
    withheld: int
    licence: Card | None
    example: list[Fact] | None


class Audit(Struct, frozen=True):
    """`withholding` counts the combinations in which any goal is withheld."""

    combinations: int
    withholding: int
    goals: list[Verdict]
    places: list[str]
    quests: list[str]
    people: list[str]


def audit(shelf: Shelf) -> Audit:
    """It asks on a map without a chapter, since a chapter can only license more."""
    combinations = sorted((list(compress(Fact, held)) for held in product((0, 1), repeat=len(Fact))), key=len)
    applicable: Counter[Goal] = Counter()
    withheld: dict[Goal, list[list[Fact]]] = {goal: [] for goal in Goal}
    withholding = 0
    for facts in combinations:
        applicable.update(goals := offered(frozenset(facts)))
        missing = goals - shelf.advise(frozenset(facts)).licences.keys()
        withholding += bool(missing)
        for goal in missing:
            withheld[goal].append(facts)
    licences = shelf.advise(frozenset(Fact)).licences
    chapters = [chapter for book in shelf.books for chapter in book.chapters]
    people = chain(*(chapter.people for chapter in chapters), *(quest.people for quest in shelf.quests))
    return Audit(
        len(combinations),
        withholding,
        [
            Verdict(goal, applicable[goal], len(withheld[goal]), licences.get(goal), next(iter(withheld[goal]), None))
            for goal in Goal
            if applicable[goal]
        ],
        list(dict.fromkeys(chapter.place for chapter in chapters)),
        list(dict.fromkeys(quest.name for quest in shelf.quests)),
        list(dict.fromkeys(people)),
    )
