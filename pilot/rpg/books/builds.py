"""Reads a book's advice on which skills to raise and which perks to take."""

import re
from collections.abc import Iterable, Iterator

from pilot.rpg.books.book import Card, Perk, SkillTarget
from pilot.rpg.books.phrases import NAME
from pilot.rpg.books.words import COMMON, name_key

RAISE = r"\b(?:[Rr]aise|[Ii]ncrease|[Ii]mprove|[Bb]oost|[Pp]ump|[Tt]rain)"
SPEND = r"\b(?:[Pp]ut|[Ss]pend|[Ii]nvest|[Ww]aste|[Pp]our|[Ss]ink)[\w ]{0,40}? (?:points?|rest|nothing) (?:in|into|on)"
ADVICE = re.compile(rf"(?:{RAISE}|{SPEND}) (?P<list>[^.;:]+)")
IMPERATIVE = re.compile(r"(?:^|[,;:] |\b(?:then|and|not|n't|[Nn]ever|should|to|Then|First|Next|Now) )$")
WORTHLESS = re.compile(rf"({NAME}(?:(?:, | and ){NAME})*) (?:is|are) (?:not worth|a waste of)(?: \w+){{0,2}} points?")
AGAINST = re.compile(r"(?i)\b(?:not|never|no|nothing|avoid|skip)\b|n't\b")
TARGET = re.compile(
    r"(?:(?:then|and|or|your|the rest (?:in|into|on)|the|raise|both) )*(?P<skill>[^\W\d][\w' -]{1,30}?)(?: skills?)?"
    r"(?:(?: up)? (?:to|until it (?:is|reaches)) (?:about |around |at least )?(?P<value>\d{1,4})\b.*"
    r"| (?:first|next|early|last|after|as|with|when|whenever|for|from|at|because|since|so|if)\b.*)?"
)
TIERS = (
    r"best|top|essential|must|excellent|outstanding",
    r"great|very good|strong",
    r"good|useful|recommended|worth|take|pick|choose",
    r"average|decent|fair|okay|mediocre|so-so",
    r"poor|weak|marginal",
)
USELESS = re.compile(r"(?i)\b(?:useless|worthless|worst|bad|avoid|skip|never|waste)\b|(?:not|n't) (?:take|pick|worth)")
NOT_NAMES = re.compile(rf"(?i)(?:{'|'.join(TIERS)}|perks?|tier|level|avoid|skip|never|after|next|later|first)\b ?")


def skills_in(card: Card) -> list[SkillTarget]:
    targets = [
        SkillTarget(name, 0, card) for found in WORTHLESS.finditer(card.text) for name in re.findall(NAME, found[1])
    ]
    for found in ADVICE.finditer(card.text):
        before = card.text[: found.start()]
        if not IMPERATIVE.search(before) or not re.search(r"(?i)\bpoints?\b|\bskills?\b| to .*\d", card.text):
            continue
        against = AGAINST.search(card.text[: found.start("list")].rpartition(",")[2])
        parts = [
            part for text in re.split(r",? (?:and|or|then) |, ", found["list"]) if (part := TARGET.fullmatch(text))
        ]
        for index, part in enumerate(parts):
            value = next((int(later["value"]) for later in parts[index:] if later["value"]), None)
            if len(words := part["skill"].split()) <= 3 and words[0] not in COMMON:
                targets.append(SkillTarget(part["skill"], 0 if against else value, card))
    return targets


def rank_perks(cards: Iterable[tuple[Card, list[str]]]) -> tuple[Perk, ...]:
    """Takes each card with the headings above it. Perks of one tier keep the book's order."""
    ranked: dict[str, tuple[int | None, Perk]] = {}
    for card, headings in cards:
        if re.search(r"(?i)\bperks?\b", " ".join((card.text, *headings))):
            for tier, name in _perks(card.text, headings[-1] if headings else ""):
                ranked.setdefault(name_key(name), (tier, Perk(name, card)))
    taken = [(tier, perk) for tier, perk in ranked.values() if tier is not None]
    return tuple(perk for _, perk in sorted(taken, key=lambda pair: pair[0]))


def _perks(text: str, heading: str) -> Iterator[tuple[int | None, str]]:
    entry = re.match(rf"({NAME})(?::| [-–—] | \(|$)", text)
    listed = entry[1] if entry and not NOT_NAMES.match(entry[1]) else None
    verdict = next((each for each in ((heading, text) if listed else (text, heading)) if _judges(each)), None)
    if verdict is None:
        return
    tier = None if USELESS.search(verdict) else next(n for n, tier in enumerate(TIERS) if _says(tier, verdict))
    opening = re.match(rf"{NAME}(?:,| and| is| are)", text)
    for name in [listed] if listed else re.findall(NAME, text if opening else text.partition(" ")[2]):
        if name.lower() not in COMMON and not NOT_NAMES.fullmatch(name):
            yield tier, name


def _says(words: str, text: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:{words})\b", text))


def _judges(text: str) -> bool:
    return bool(USELESS.search(text)) or _says("|".join(TIERS), text)
