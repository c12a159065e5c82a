"""Follows a walkthrough from its first sentence to its last, turning instructions into steps."""

import re
from collections import Counter
from typing import Any

from msgspec.structs import replace

from pilot.rpg.books.book import Card, Step
from pilot.rpg.books.goals import Goal
from pilot.rpg.books.instructions import Instruction, aliases_in
from pilot.rpg.books.lexicon import STEP_GOALS, goals_of
from pilot.rpg.books.outline import Outline, Section, Sentence
from pilot.rpg.books.phrases import NAME, heading_in
from pilot.rpg.books.remarks import Outcome, gains_in, level_in
from pilot.rpg.books.words import name_key

SPEECH = ("say", "ask", "give", "talk")
LEAST_SHARE = 0.02
"""Of a book's sentences must send the player to someone or somewhere by name, or it is a manual, with no steps."""


class Itinerary:
    """`cards` holds every sentence. `quest_of` gives each card's quest, and `avoided` every line warned against."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self.cards: list[Card] = []
        self.quest_of: list[str] = []
        self.steps: list[Step] = []
        self.avoided: list[str] = []
        self._place = self._person = self._quest = self._thing = ""
        self._level = self._first = 0
        self._gift = False
        self._known: dict[str, Step] = {}
        sentences = list(outline.sentences())
        sending = sum(
            any(one.proper and one.verb in ("go", *SPEECH) for one in each.instructions) for each in sentences
        )
        self._is_walkthrough = sending > LEAST_SHARE * len(sentences) or any(each.quest for each in outline.sections)
        endings = (each.quest for one in sentences for each in one.outcomes if each.effect == "finishes")
        self._endings = Counter(filter(None, map(outline.quests.find, endings)))
        for section in outline.sections:
            self._read(section)

    @property
    def _last(self) -> Step | None:
        """The latest step of this section."""
        return self.steps[-1] if len(self.steps) > self._first else None

    def _amend(self, **changes: Any) -> None:
        self.steps[-1] = step = replace(self.steps[-1], **changes)
        if step.kind == "talk":
            self._known[name_key(step.target)] = step

    def _read(self, section: Section) -> None:
        named = any(each.proper or each.places for one in section.sentences for each in one.instructions)
        guides = self._is_walkthrough and bool(section.place or section.quest or named)
        if section.place and (not section.parent or section.parent.place != section.place):
            self._place = section.place
        # A quest goes on from one place's chapter to the next only if the book is yet to say that it ends.
        if section.quest or not (section.place and self._endings[self._quest]):
            self._quest, self._level = section.quest, 0
        self._first = len(self.steps)
        for sentence in section.sentences:
            start, spoken = len(self.steps), set[Goal]()
            if guides and not sentence.quoted:
                spoken = self._follow(sentence)
            goals = goals_of(sentence.card.text) | spoken
            chapter = (section.place or self._place) if guides and not sentence.quoted else ""
            card = replace(sentence.card, goals=tuple(goal for goal in Goal if goal in goals), chapter=chapter)
            self.steps[start:] = [replace(step, card=card) for step in self.steps[start:]]
            self.cards.append(card)
            self.quest_of.append(self._quest)
            for outcome in sentence.outcomes if guides else ():
                self._conclude(outcome, section)

    def _follow(self, sentence: Sentence) -> set[Goal]:
        """Returns the goals that its instructions speak of."""
        if not any(each.until_level for each in sentence.instructions):
            self._level = level_in(sentence.masked) or self._level
        goals: set[Goal] = set()
        for each in sentence.instructions:
            if each.negated:
                self._warn(each)
            elif self._instruct(each, sentence.card):
                goals.update(STEP_GOALS[self.steps[-1].kind])
        if not sentence.instructions:
            self._describe(sentence)
        if self._last and (gains := gains_in(sentence.masked)):
            self._amend(gains=(*self._last.gains, *gains))
        return goals

    def _warn(self, instruction: Instruction) -> None:
        self.avoided += instruction.lines
        if self._last and self._last.kind in ("talk", "use"):
            self._amend(avoid=(*self._last.avoid, *instruction.lines))

    def _describe(self, sentence: Sentence) -> None:
        """Takes in "He stands at (3, 4), shown as a Guard", and notes whom a later "him" would mean."""
        masked, last = sentence.masked, self._last
        subject = re.match(rf"(?:The )?({NAME})", masked.text)
        person = self._outline.people.find(subject[1].removesuffix("'s")) if subject else ""
        self._person = person or self._person
        if last and last.kind == "talk" and (person == last.target or re.match(r"(?:He|She|It)\b", masked.text)):
            stands = re.search(r"\b(?:is|stands|waits|lives|sits|works) (?:in|at|near|by|to) .*", masked.text)
            self._amend(
                aliases=tuple(dict.fromkeys((*last.aliases, *aliases_in(masked, masked.text)))),
                point=(stands and masked.point(stands[0])) or last.point,
                heading=(stands and heading_in(stands[0])) or last.heading,
            )

    def _instruct(self, each: Instruction, card: Card) -> bool:
        outline = self._outline
        person = outline.people.find(each.target) if each.proper else ""
        place = outline.places.find(each.target)
        if (each.verb in SPEECH and not place) or (each.verb in ("go", "find") and person):
            return self._speak(each, card)
        if each.verb == "go" or (place and each.verb in ("find", *SPEECH)):
            self._add("go", place or each.target, each, card, self._place)
            self._amend(optional=each.optional or bool(each.target and not place))
            self._place = place or self._place
        elif each.verb == "find":
            return self._speak(each, card) if not outline.things.find(each.target) else self._note_thing(each)
        elif each.verb not in SPEECH:
            searched = each.verb == "search" and place
            target = "" if searched else each.target or (self._thing if each.it else "")
            self._place = searched or self._named_place(each) or self._place
            self._add(each.verb, target, each, card, self._place)
            self._thing = target
        return True

    def _note_thing(self, each: Instruction) -> bool:
        self._thing, self._place = each.target, self._named_place(each) or self._place
        return False

    def _named_place(self, each: Instruction) -> str:
        return next(filter(None, map(self._outline.places.find, each.places)), "")

    def _speak(self, each: Instruction, card: Card) -> bool:
        last = self._last
        target = self._outline.people.find(each.target) or each.target
        if last and last.kind == "use" and each.verb == "say":
            self._amend(say=(*last.say, *each.lines))
            return True
        if not (target := target or self._person):
            return False
        same = last and last.kind == "talk" and last.target == target and not last.effect
        if last and same and (not last.say or each.verb == "say" or (each.verb != "talk" and not each.target)):
            # What is handed over is only a guess at the line to say, so the line itself replaces it.
            self._amend(say=(*(last.say[:-1] if self._gift and each.verb == "say" else last.say), *each.lines))
        else:
            known, arrived = self._known.get(name_key(target)), last and last.kind == "go"
            home = known.place if known and not arrived else ""
            self._place = self._named_place(each) or home or self._place
            self._add("talk", target, each, card, self._place)
            if known:
                at_home = known if known.place == self._place else self.steps[-1]
                self._amend(
                    aliases=tuple(dict.fromkeys((*known.aliases, *each.aliases))),
                    point=each.point or at_home.point,
                    heading=each.heading or at_home.heading,
                )
        self._person, self._gift = target, each.verb == "give" and bool(each.lines)
        return True

    def _add(self, kind: Any, target: str, each: Instruction, card: Card, place: str) -> None:
        self.steps.append(Step(kind, target, card, tuple(each.aliases), place, each.heading, each.point))
        self._amend(
            say=tuple(each.lines),
            quest=self._quest,
            count=each.count,
            level=self._level,
            until_level=each.until_level,
            optional=each.optional,
        )

    def _conclude(self, outcome: Outcome, section: Section) -> None:
        quest = self._outline.quests.find(outcome.quest) or self._quest
        if quest and self._last and self._last.effect != "finishes":
            self._amend(quest=quest, effect=outcome.effect)
        if outcome.effect == "finishes" and self._endings[quest] and outcome.quest:
            self._endings[quest] -= 1
        self._quest = section.quest or (quest if outcome.effect == "opens" else "")
