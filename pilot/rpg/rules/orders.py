"""Standing orders. They only ever remove goals."""

import re
from collections.abc import Set

from pilot.rpg.books import Goal
from pilot.rpg.rules.intent import DISCRETIONARY

STAY = frozenset({Goal.LEAVE, Goal.TRAVEL, Goal.EXPLORE})
NEVER = re.compile(r"(?:don['’]?t|do not|never|no) (.+)")
FIRST = re.compile(r"(.+) first")
GOALS = {goal.replace("_", " "): goal for goal in Goal if goal is not Goal.WAIT}


class Orders:
    def __init__(self, text: str = "") -> None:
        """Such as `don't fight + talk first`, or `no-fight+stay`."""
        self._forbidden: set[Goal] = set()
        self._first: list[Goal] = []
        for part in filter(str.strip, re.split(r"[+;,]", text)):
            order = " ".join(re.split(r"[\s_-]+", part.strip().lower()))
            if order == "stay":
                self._forbidden |= STAY
            elif (never := NEVER.fullmatch(order)) and never[1] in GOALS:
                self._forbidden.add(GOALS[never[1]])
            elif (first := FIRST.fullmatch(order)) and GOALS.get(first[1]) in DISCRETIONARY:
                self._first.append(GOALS[first[1]])
            else:
                raise ValueError(
                    f"orders: {part.strip()!r} is not an order. Join these with +: stay; no-GOAL, for "
                    f"{', '.join(GOALS.values())}; GOAL-first, for {', '.join(DISCRETIONARY)}"
                )

    def narrow(self, goals: Set[Goal]) -> Set[Goal]:
        allowed = goals - self._forbidden
        first = next((goal for goal in self._first if goal in allowed), None)
        return {goal for goal in allowed if goal is first or goal not in DISCRETIONARY} if first else allowed
