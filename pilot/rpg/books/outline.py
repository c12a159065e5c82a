"""Sorts a document's sentences into sections, and learns which of its names are places, people and quests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pilot.rpg.books.book import Card
from pilot.rpg.books.builds import skills_in
from pilot.rpg.books.document import Document
from pilot.rpg.books.instructions import Instruction, read_instructions
from pilot.rpg.books.phrases import Masked
from pilot.rpg.books.remarks import QUEST, Outcome, outcomes_in
from pilot.rpg.books.sentences import split_sentences
from pilot.rpg.books.words import name_key

NUMBERING = re.compile(r"(?i)^(?:(?:chapter|part|section) \w+[.:]|\d+(?:\.\d+)*[.):]?|[IVX]+\.)(?: -)? | \[\w+\]$")
QUEST_LABEL = re.compile(rf"(?i)(?:main )?{QUEST}(?: #?\d+)?(?::| [-–—]|\.) (.+)|(.+) \({QUEST}\)")
QUEST_LIST = re.compile(rf"(?i)(?:the |main )?{QUEST}s")
GENERIC = re.compile(r"(?i)\b(?:walkthrough|guide|quests|missions|contents|introduction|act|part|early|late|first)\b")
PERKS = re.compile(r"(?i)\bperks?\b")


class Sentence(NamedTuple):
    card: Card
    masked: Masked
    instructions: list[Instruction]
    outcomes: list[Outcome]
    quoted: bool


@dataclass
class Section:
    """The text under one heading. `place` and `quest` are those that it, or a heading above it, is named after."""

    title: str
    page: int
    level: int
    parent: "Section | None" = None
    sentences: list[Sentence] = field(default_factory=list)
    place: str = ""
    quest: str = ""

    @property
    def headings(self) -> list[str]:
        return [*(self.parent.headings if self.parent else ()), self.title]


class Names(dict[str, str]):
    """Each name as the book first spells it, by its key."""

    def add(self, name: str) -> None:
        if key := name_key(name):
            self.setdefault(key, name)

    def find(self, name: str) -> str:
        return self.get(name_key(name), "")


class Outline:
    def __init__(self, title: str, document: Document) -> None:
        self.sections = list(_sections(title, document))
        self.places, self.people, self.things, self.quests = Names(), Names(), Names(), Names()
        self._learn_names()
        self._learn_headings()

    def sentences(self) -> Iterator[Sentence]:
        return (sentence for section in self.sections for sentence in section.sentences)

    def _learn_names(self) -> None:
        instructions = [each for sentence in self.sentences() for each in sentence.instructions]
        for each, following in zip(instructions, [*instructions[1:], None], strict=False):
            addressed = following and following.verb in ("say", "ask", "talk", "give") and not following.target
            if each.proper and (each.verb in ("talk", "ask") or (each.verb in ("go", "find") and addressed)):
                self.people.add(each.target)
            elif each.proper and each.verb in ("take", "search", "use", "equip", "kill"):
                self.things.add(each.target)
        for each in instructions:
            for name in [*([each.target] if each.proper and each.verb == "go" else ()), *each.places]:
                if not self.people.find(name) and (each.verb == "go" or not self.things.find(name)):
                    self.places.add(name)
        for section in self.sections:
            if QUEST_LABEL.fullmatch(section.title):
                self.quests.add(_unlabelled(section.title))
        for name in list(self.quests.values()):  # prose may cut a long name short at its comma
            self.quests.setdefault(name_key(name.partition(",")[0]), name)
        for sentence in self.sentences():
            for outcome in sentence.outcomes:
                self.quests.add(outcome.quest)

    def _learn_headings(self) -> None:
        for section in self.sections:
            name = _unlabelled(section.title)
            listed = section.parent and QUEST_LIST.fullmatch(section.parent.title)
            meant = any(not outcome.quest for sentence in section.sentences for outcome in sentence.outcomes)
            named_before = any(outcome.quest for sentence in section.sentences for outcome in sentence.outcomes)
            inherited = section.parent.quest if section.parent else ""
            implied = (listed or (meant and not named_before)) and not (inherited or self.places.find(name))
            if implied and not GENERIC.search(name):
                self.quests.add(name)
            section.quest = self.quests.find(name) or inherited
        for section in self.sections:
            above = section.parent
            above = above.parent if above and QUEST_LIST.fullmatch(above.title) else above
            if section.quest and above and not above.quest and self._may_be_place(above):
                self.places.add(above.title)
        beside_a_place = {section.level for section in self.sections if self.places.find(section.title)}
        for section in self.sections:
            talks = any(each.proper and each.verb == "talk" for one in section.sentences for each in one.instructions)
            if talks and section.level in beside_a_place and not section.quest and self._may_be_place(section):
                self.places.add(section.title)
        for section in self.sections:
            own = "" if self.quests.find(section.title) else self.places.find(section.title)
            section.place = own or (section.parent.place if section.parent else "")

    def _may_be_place(self, section: Section) -> bool:
        """A heading over quests or talk is a place if it is written as a name, and is not the book's own title."""
        as_name = all(word[0].isupper() or word[0].isdigit() or word in ("of", "the") for word in section.title.split())
        whole_book = sum(other.level == section.level for other in self.sections) == 1 and not section.parent
        return bool(section.title) and as_name and not whole_book and not GENERIC.search(section.title)


def _unlabelled(title: str) -> str:
    labelled = QUEST_LABEL.fullmatch(title)
    return (labelled[1] or labelled[2] if labelled else title).strip('"')


def _sections(title: str, document: Document) -> Iterator[Section]:
    section = Section("", 1, 0)
    for block in document.blocks:
        if block.level:
            yield section
            parent: Section | None = section
            while parent and (parent.level >= block.level or not parent.level):
                parent = parent.parent
            name = NUMBERING.sub("", block.text).rstrip(":")
            section = Section(name.title() if name.isupper() else name, block.page, block.level, parent)
            continue
        for text in split_sentences(block.text):
            card, masked = Card(title, block.page, text), Masked(text)
            silent = block.quoted or PERKS.search(f"{section.title} {text}") or skills_in(card)
            instructions, outcomes = ([], []) if silent else (read_instructions(masked), outcomes_in(masked))
            section.sentences.append(Sentence(card, masked, instructions, outcomes, block.quoted))
    yield section
