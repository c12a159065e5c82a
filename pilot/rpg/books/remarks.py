"""Reads what a sentence says besides its instructions: what becomes of a quest, what is gained, the level needed."""

import re
from typing import NamedTuple

from pilot.rpg.books.book import Effect
from pilot.rpg.books.phrases import MARK, NUMBER, UPPER, Masked, number

QUEST = r"(?:side[- ]?)?(?:quest|mission)"
EFFECTS: dict[Effect, tuple[str, str]] = {
    "opens": (
        r"(?:start|open|begin|unlock|trigger|accept|receive|get|add)s?|(?:give|offer|hand)s? you|starting|opening",
        "starts|begins|opens",
    ),
    "finishes": (
        r"finish(?:es|ing)?|complet(?:es?|ing)|end(?:s|ing)?|clos(?:es?|ing)|solves?|concludes?|wraps? up",
        r"(?:is|will be) (?:now |then )?(?:done|complete|completed|finished|over|solved)|ends|finishes|completes",
    ),
}
NAMED = rf"(?:(?: called| named|:|,)? (?P<name>{MARK}|{UPPER}.*?(?=$|;|,? and (?:also )?(?:\w+s|you) |, which )))?"
PATTERNS: list[tuple[Effect, re.Pattern[str]]] = [
    (effect, re.compile(pattern))
    for effect, (active, passive) in EFFECTS.items()
    for pattern in (
        rf"\b(?:{active}) (?:the|this|an?|his|her|a new|your) {QUEST}\b{NAMED}",
        rf"\b(?:{active}) the (?P<name>{MARK}|{UPPER}[^,;.]{{1,60}}?) {QUEST}\b",
        rf"\b(?:[Tt]his|[Tt]hat|which|and|to) (?:also )?(?:{active}) (?:(?P<name>{MARK})|it(?=[.,]))",
        rf"\b[Tt]he {QUEST}(?: (?P<name>{MARK}))? (?:{passive})\b",
    )
]
GAIN = re.compile(r"\b(?:(?:give|hand)s? you|rewards? you with|[Yy]ou(?:'ll| will)? (?:get|receive|are given)) ")
LEVEL = re.compile(
    rf"(?:\b[Yy]ou(?:'re|'ve| are| reach| have reached| hit| should be| need to be| must be)(?: at least| at)?"
    rf"|\b(?:[Ww]ait (?:until|for)|[Nn]ot before|[Aa]t least)|^(?:At|From)|[Rr]ecommended) level:? ({NUMBER})(?! of)"
)


class Outcome(NamedTuple):
    """`quest` is empty if the sentence only says "the quest"."""

    effect: Effect
    quest: str


def outcomes_in(sentence: Masked) -> list[Outcome]:
    if re.search(r"\b(?:not|never|cannot|[a-z]+n't)\b[^,;]*\b(?:quest|mission)", sentence.text):
        return []
    found = [(each.start(), effect, each) for effect, pattern in PATTERNS for each in pattern.finditer(sentence.text)]
    return [
        Outcome(effect, re.sub(r"(?<!\.)\.$", "", sentence.unmask(each["name"] or "")))
        for _, effect, each in sorted(found, key=lambda one: one[0])
        if not re.search(
            r"\b(?:[Oo]nce|[Aa]fter|[Ww]hen|[Ii]f|[Bb]efore|until)(?: you)? $", each.string[: each.start()]
        )
    ]


def gains_in(sentence: Masked) -> list[str]:
    lists = (sentence.phrases(sentence.text[found.end() :]) for found in GAIN.finditer(sentence.text))
    return [each.text for phrases in lists for each in phrases if each.proper and not re.match(r"\d|X?E?XP", each.text)]


def level_in(sentence: Masked) -> int:
    return number(found[1]) if (found := LEVEL.search(sentence.text)) else 0
