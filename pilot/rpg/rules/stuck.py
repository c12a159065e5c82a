"""The stuck rule: whatever keeps changing nothing is suspended, for doubling periods."""

import math
from collections.abc import Hashable

from pilot.rpg import Observation
from pilot.rpg.books import Goal
from pilot.rpg.rules.intent import Intent

IDLE_SECONDS = 12
"""For so long a goal may leave everything as it was."""
PATIENCE = 25
"""Seconds for which a target may come no nearer."""
FLIGHT_IN_VAIN = 15
"""Seconds of flight without any experience gained, after which the hero stands and fights if he can."""
LONGEST = 900


class Backoff:
    def __init__(self, first_seconds: float) -> None:
        self._first = first_seconds
        self._until: dict[Hashable, float] = {}
        self._last: dict[Hashable, float] = {}
        self.now = 0.0

    def __contains__(self, key: Hashable) -> bool:
        return self._until.get(key, 0) > self.now

    def suspend(self, key: Hashable) -> None:
        self._last[key] = min(2 * self._last[key], LONGEST) if key in self._last else self._first
        self._until[key] = self.now + self._last[key]

    def forgive(self, key: Hashable) -> None:
        self._last.pop(key, None)


class Stuck:
    """`goals` and `targets` hold what is suspended."""

    def __init__(self) -> None:
        self.goals, self.targets = Backoff(10), Backoff(15)
        self._goal, self._intent = Goal.WAIT, Intent(None, "")
        self._state: object = None
        self._idle: dict[Goal, float] = {}
        self._nearest, self._nearer_at = math.inf, 0.0
        self._experience, self._fled_for = 0, 0.0

    def review(self, seen: Observation) -> None:
        """Judge the last decision by what came of it."""
        self.goals.now = self.targets.now = seen.time
        goal, intent, state = self._goal, self._intent, _state(seen)
        if state != self._state or (seen.combat and not seen.combat.my_turn):
            self._state = state
            self._idle.clear()
            self.goals.forgive(goal)
        elif goal is not Goal.WAIT:
            self._idle[goal] = self._idle.get(goal, 0) + seen.interval
            if self._idle[goal] >= IDLE_SECONDS:
                self.goals.suspend(goal)
                del self._idle[goal]
        if (experience := seen.hero.experience or 0) > self._experience:
            self._fled_for = 0.0
        self._experience = experience
        self._fled_for += seen.interval * (goal is Goal.FLEE)
        refused = seen.answer and seen.answer.refused and seen.answer.command == intent.command
        if intent.target is not None and (refused or seen.time - self._nearer_at > PATIENCE):
            self.targets.suspend(intent.target)
            self._nearer_at = seen.time

    @property
    def flees_in_vain(self) -> bool:
        return self._fled_for > FLIGHT_IN_VAIN

    def chose(self, seen: Observation, goal: Goal, intent: Intent) -> None:
        if intent.target != self._intent.target or intent.remaining < self._nearest or goal is Goal.WAIT:
            self._nearest, self._nearer_at = intent.remaining, seen.time
        self._goal, self._intent = goal, intent


def _state(seen: Observation) -> object:
    hero = seen.hero
    foes = [each.health for each in seen.creatures if each.in_sight and each.hostile]
    return seen.map, hero.position, hero.experience, seen.inventory, seen.dialogue, seen.combat, foes, len(seen.things)
