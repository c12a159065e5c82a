"""Turns what happens into lessons: who is to blame for a death, and what came of a line."""

from collections.abc import Hashable

from pilot.rpg import Observation
from pilot.rpg.books import Goal
from pilot.rpg.rules.lessons import Caused, Circumstances, Died, DiedOnQuest, Led, Lesson, Said, Tried
from pilot.rpg.rules.memory import Memory

BLAME_SECONDS = 15
WITHOUT_TARGET = (Goal.FLEE, Goal.EXPLORE)
"""One flight is one trial, however many points it runs to."""
AFTERMATH = 4
"""Seconds after a conversation in which a fight or a journey is put down to its last line."""
CALM = 10
"""Seconds without a foe in sight that end a fight."""


class Learner:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._fresh: list[Lesson] = []
        self._trial: object = None
        self._recent: dict[Tried, float] = {}
        self._line: Said | None = None
        self._said_in: Observation | None = None
        self._provocation: Said | None = None
        self._just_said, self._foe_seen_at = False, 0.0

    def take(self) -> list[Lesson]:
        """The lessons since this was last asked."""
        fresh, self._fresh = self._fresh, []
        return fresh

    def chose(self, seen: Observation, goal: Goal, target: Hashable, circumstances: Circumstances) -> None:
        """A trial lasts while the goal, its target and the circumstances do. Passing a turn is part of any."""
        if goal is Goal.END_TURN or (seen.combat and not seen.combat.my_turn):
            return
        tried = Tried(goal, circumstances)
        if (trial := (tried, None if goal in WITHOUT_TARGET else target)) != self._trial:
            self._trial = trial
            self._learn(tried)
        self._recent[tried] = seen.time

    def said(self, seen: Observation, speaker: str, line: str) -> None:
        self._learn(Said(speaker, line))
        self._line, self._said_in, self._just_said = Said(speaker, line), seen, True

    def watch(self, seen: Observation) -> None:
        if any(each.hostile and each.in_sight for each in seen.creatures):
            self._foe_seen_at = seen.time
        elif seen.time - self._foe_seen_at > CALM:
            self._provocation = None
        if self._line and self._said_in:
            self._follow_line(self._line, self._said_in, seen)

    def loaded(self, died: bool, quest: str, level: int) -> None:
        """`quest` is the one at whose place the hero was, if any."""
        if died and (line := self._provocation or (self._line if self._just_said else None)):
            self._learn(Caused(line.speaker, line.line, "death"))
        elif died:
            last = max(self._recent.values(), default=0)
            recent = (tried for tried, time in self._recent.items() if last - time <= BLAME_SECONDS)
            # One death counts once against a goal, in the circumstances in which it was last taken up.
            for tried in {tried.goal: tried for tried in sorted(recent, key=self._recent.__getitem__)}.values():
                self._learn(Died(tried.goal, tried.circumstances))
        if died and quest:
            self._learn(DiedOnQuest(quest, level))
        self._trial = self._line = self._provocation = None
        self._recent, self._just_said = {}, False

    def _follow_line(self, line: Said, before: Observation, seen: Observation) -> None:
        if self._just_said:
            self._just_said = False
            if seen.hero.health < before.hero.health:
                self._learn(Caused(line.speaker, line.line, "wound"))
            if not seen.dialogue:
                self._learn(Caused(line.speaker, line.line, "end"))
        # By name, since a threat to one guard turns them all.
        foes = {each.name for each in before.hostiles}
        if seen.map != before.map:
            self._learn(Led(line.speaker, line.line, seen.place))
        elif any(each.name not in foes and each.in_sight for each in seen.hostiles):
            self._learn(Caused(line.speaker, line.line, "fight"))
            self._provocation = line
        elif seen.time - before.time <= AFTERMATH:
            return
        self._line = None

    def _learn(self, lesson: Lesson) -> None:
        self._memory.learn(lesson)
        self._fresh.append(lesson)
