"""Books that license a pilot's goals and give it a plan. `compiler` makes them, and a `Shelf` consults them."""

from pilot.rpg.books.book import Book, BookError, BookQuest, Card, Chapter, Perk, SkillTarget, Step
from pilot.rpg.books.goals import Fact, Goal
from pilot.rpg.books.shelf import Advice, Shelf
from pilot.rpg.books.words import match_line, same_name, stems

__all__ = [
    "Advice",
    "Book",
    "BookError",
    "BookQuest",
    "Card",
    "Chapter",
    "Fact",
    "Goal",
    "Perk",
    "Shelf",
    "SkillTarget",
    "Step",
    "match_line",
    "same_name",
    "stems",
]
