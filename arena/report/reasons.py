"""Keeps the reasoning behind every decision of a match. Most decisions repeat another's, which is stored once."""

from typing import Any

from arena.games.display import Reasoning

MOST_REASONINGS = 50_000
NONE, NO_ROOM = -1, -2


class Reasons:
    def __init__(self) -> None:
        self._numbers: dict[Reasoning, int] = {}
        self._changes: dict[int, list[tuple[int, int]]] = {}

    def add(self, tick: int, seat: int, reasoning: Reasoning | None) -> None:
        if reasoning is None:
            number = NONE
        elif len(self._numbers) < MOST_REASONINGS:
            number = self._numbers.setdefault(reasoning, len(self._numbers))
        else:
            number = self._numbers.get(reasoning, NO_ROOM)
        changes = self._changes.setdefault(seat, [])
        if number != (changes[-1][1] if changes else NONE):
            changes.append((tick, number))

    def packed(self) -> dict[str, Any]:
        return {"reasonings": list(self._numbers), "reasonChanges": self._changes}
