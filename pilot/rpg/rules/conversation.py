"""Chooses replies."""

import re
from collections import Counter
from collections.abc import Callable

from pilot.rpg import Command, Dialogue
from pilot.rpg.books import Shelf, match_line, stems
from pilot.rpg.rules.intent import Intent
from pilot.rpg.rules.journal import Journal
from pilot.rpg.rules.memory import Memory
from pilot.rpg.rules.plan import LINE_MATCH

FAREWELL = re.compile(
    r"\b(good ?bye|bye|farewell|see you|later|be going|go now|must go|leav(e|ing)|log ?(out|off)|exit|done|"
    r"never ?mind|nothing|for now)\b|^\W*$",
    re.IGNORECASE,
)
INTRODUCTION = re.compile(r"\b(who are you|your name|have a name|new here|hello)\b", re.IGNORECASE)
RUDE = re.compile(r"\b(die|kill|assassinate|attack|stupid|idiot\w*|moron|lie|threaten\w*)\b", re.IGNORECASE)
MOST_REPLIES = 30
MOST_REPEATS = 2


class Conversation:
    """One conversation, from its first reply to its last."""

    def __init__(self, shelf: Shelf, memory: Memory, journal: Journal, shunned: Callable[[str], bool]) -> None:
        self._shelf, self._memory, self._journal, self._shunned = shelf, memory, journal, shunned
        self._said: Counter[str] = Counter()

    def say(self, dialogue: Dialogue, line: str) -> None:
        self._said[line] += 1
        self._journal.said[dialogue.speaker, line] += 1

    def planned(self, dialogue: Dialogue, number: int) -> Intent | None:
        """The book's line, unless it has proved deadly or leads where the hero must not go."""
        line = dialogue.replies[number - 1]
        return None if self._is_known_bad(dialogue.speaker, line) else _reply(dialogue, line)

    def introduction(self, dialogue: Dialogue) -> Intent | None:
        lines = [line for line in self._fresh(dialogue) if INTRODUCTION.search(line)]
        return _reply(dialogue, lines[0]) if lines else None

    def inquiry(
        self, dialogue: Dialogue, is_wanted: Callable[[str], bool], words: frozenset[str] | None
    ) -> Intent | None:
        """A line that leads to a wanted place, or else, given `words`, the unsaid one with the most of them."""
        for line in dialogue.replies:
            place = self._memory.destination(dialogue.speaker, line)
            if place and is_wanted(place) and not self._said[line] and not self._is_known_bad(dialogue.speaker, line):
                return _reply(dialogue, line)
        lines = [line for line in self._fresh(dialogue) if not self._is_parting(dialogue, line)]
        if words is None or not lines or self._said.total() >= MOST_REPLIES:
            return None
        return _reply(dialogue, max(lines, key=lambda line: len(stems(line) & words)))

    def in_shop(self, dialogue: Dialogue, ware: int | None) -> Intent:
        """A purchase that finds no room changes nothing, so there is a limit."""
        buying = ware is not None and self._said.total() < MOST_REPLIES
        return _reply(dialogue, dialogue.replies[(ware or 0) if buying else -1])

    def way_out(self, dialogue: Dialogue) -> Intent:
        """The safest line that is likely to end it. No line is said again while another as safe is unsaid."""

        def reluctance(line: str) -> tuple[int, int, bool]:
            risk = self._risk(dialogue.speaker, line) + self._said[line] // MOST_REPLIES
            return risk, self._said[line] // MOST_REPEATS, not self._is_parting(dialogue, line)

        return _reply(dialogue, min(reversed(dialogue.replies), key=lambda line: (*reluctance(line), self._said[line])))

    def _fresh(self, dialogue: Dialogue) -> list[str]:
        return [
            line
            for line in dialogue.replies
            if not self._said[line]
            and self._journal.said[dialogue.speaker, line] < MOST_REPEATS
            and not self._risk(dialogue.speaker, line)
        ]

    def _is_parting(self, dialogue: Dialogue, line: str) -> bool:
        is_last = line == dialogue.replies[-1]
        return (is_last and bool(FAREWELL.search(line))) or self._memory.ends_talk(dialogue.speaker, line)

    def _is_known_bad(self, speaker: str, line: str) -> bool:
        place = self._memory.destination(speaker, line)
        return self._memory.is_deadly(speaker, line) or (place is not None and self._shunned(place))

    def _risk(self, speaker: str, line: str) -> int:
        if self._is_known_bad(speaker, line):
            return 3
        if self._memory.provokes(speaker, line) or any(
            match_line(bad, line) >= LINE_MATCH for bad in self._shelf.avoided
        ):
            return 2
        return 1 if RUDE.search(line) else 0


def _reply(dialogue: Dialogue, line: str) -> Intent:
    return Intent(Command("reply", number=dialogue.replies.index(line) + 1), f"say “{line}”", pressing=True)
