"""The noun phrases of an instruction: names, counts, directions and quotations."""

import re
from typing import NamedTuple

from pilot.rpg.books.sentences import QUOTATION

FIRST_MARK = 0xE000
MARK = "[\ue000-\uefff]"
"""Stands for a quotation while the sentence round it is read."""
UPPER = f"[{''.join(letter for letter in map(chr, range(0x530)) if letter.isupper())}]"
CAPITALISED = rf"(?:(?:Dr|Mr|Mrs|Ms|Prof|St|Mt|Lt|Sgt)\. )?{UPPER}[\w'-]*"
NAME = rf"{CAPITALISED}(?: (?:of (?:the )?)?{CAPITALISED}| \d+\b)*"
ARTICLE = r"(?:the |an? )"
COMPASS = r"(?:(?:north|south)(?:[- ]?(?:east|west))?|east|west)"
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
NUMBER = rf"(?:\d{{1,2}}|{'|'.join(NUMBERS)})\b"

_POINT = re.compile(r"\( ?(-?\d{1,6}(?:\.\d+)?), ?(-?\d{1,6}(?:\.\d+)?) ?\)")
_AFTER_A_NOUN = """a about across after again against along an and around as at back because before behind below beside
    beyond but by called first for from here if in inside into labell?ed last lying marked named near nearby next now on
    once or outside over shown since so standing that then there through to too twice under unless until via when where
    which while who whom with you"""
_END = re.compile(
    r"[,;:(!?–—]|(?<!Dr)(?<!Mr)(?<!Ms)(?<!Mrs)(?<!St)\.(?!\w)| - "
    rf"|(?:^| )(?:{'|'.join(_AFTER_A_NOUN.split())})(?![\w'-])"
)
_SPOT = re.compile(r" (?:square|tile|spot|area|map)$")
_DETERMINER = re.compile(
    rf"(?:(?:the|an?|your|his|her|their|its|some|any|all|every|each|both|of|that|this|those|these|remaining|other"
    rf"|nearest|first|last|at least|(?P<count>{NUMBER})) )*"
)


class Phrase(NamedTuple):
    """A `proper` one is a name: capitalised or quoted. `rest` is what follows it."""

    text: str
    proper: bool
    many: int
    rest: str


class Masked:
    """A sentence with a mark in place of each quotation, so that nothing inside one is read as an instruction."""

    def __init__(self, sentence: str) -> None:
        self._quotations: list[str] = []
        self._points: list[tuple[float, float]] = []
        self.text = _POINT.sub(self._mark_point, re.sub(QUOTATION, self._mark, sentence))

    def _mark(self, found: re.Match[str]) -> str:
        self._quotations.append(re.sub(r"(?<=[\w')])[,.]$", "", found[0][1:-1].strip()))
        return chr(FIRST_MARK + len(self._quotations) - 1)

    def _mark_point(self, found: re.Match[str]) -> str:
        self._points.append((float(found[1]), float(found[2])))
        return f"(@{len(self._points) - 1})"

    def quotations(self, part: str) -> list[str]:
        return [self._quotations[ord(mark) - FIRST_MARK] for mark in re.findall(MARK, part)]

    def unmask(self, part: str) -> str:
        return re.sub(MARK, lambda mark: self.quotations(mark[0])[0], part)

    def point(self, part: str) -> tuple[float, float] | None:
        found = re.search(r"\(@(\d{1,3})\)", part)
        return self._points[int(found[1])] if found and int(found[1]) < len(self._points) else None

    def phrase(self, part: str) -> Phrase:
        """The noun phrase that `part` begins with."""
        part = part.lstrip()
        determiner = _DETERMINER.match(part)
        assert determiner
        part, count = part[determiner.end() :], number(determiner["count"] or "1")
        if re.match(MARK, part):
            return Phrase(self.unmask(part[0]), True, count, part[1:])
        end = found.start() if (found := _END.search(part)) else len(part)
        text, rest = part[:end].strip(), part[end:]
        if labelled := re.match(rf" (?:marked|labell?ed|named|called) (?={MARK}|{UPPER})", rest):
            return self.phrase(rest[labelled.end() :])._replace(many=count)
        if quoted := re.search(MARK, text):
            return Phrase(text[: quoted.start()].strip(), bool(re.match(UPPER, text)), count, part[quoted.start() :])
        start = re.search(rf"(?<![\w'-])(?:{UPPER}|\d{{3}})", text)
        return Phrase(_SPOT.sub("", text[start.start() :]) if start else text, bool(start), count, rest)

    def phrases(self, part: str) -> list[Phrase]:
        """Those of a list, "a, b and c". Without its "and" it is no list: the second may only describe the first."""
        found = [self.phrase(part)]
        while joint := re.match(r",? and |, ", found[-1].rest):
            found.append(self.phrase(found[-1].rest[joint.end() :]))
            if "and" in joint[0]:
                return found if all(each.text and each.proper == found[0].proper for each in found) else found[:1]
        return found[:1]


def number(word: str) -> int:
    return NUMBERS.index(word) + 1 if word in NUMBERS else int(word)


def heading_in(part: str) -> str:
    found = re.search(rf"(?<![\w-])({COMPASS})(?:wards?|ern)?\b", part)
    return re.sub(r"(?<=th)[- ]?(?=[ew])", "-", found[1]) if found else ""
