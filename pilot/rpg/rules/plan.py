"""A walkthrough's instructions as steps. One is held at a time, until the game's own facts close it."""

import math
from collections import Counter
from collections.abc import Container, Sequence

from msgspec.structs import replace

from pilot.rpg import Observation
from pilot.rpg.books import Shelf, Step, match_line, same_name
from pilot.rpg.rules.journal import Journal
from pilot.rpg.rules.stuck import Backoff

LINE_MATCH = 0.6
ARRIVED = 0.8
LOST_SECONDS = 75
"""For so long a step may find nothing to do."""
BARREN_SECONDS = 420
"""For so long a step may bring no experience."""
FIRST_POSTPONEMENT = 60


def carried(seen: Observation, name: str) -> int:
    return sum(item.count for item in seen.inventory if same_name(name, item.name))


def _with_quests(steps: Sequence[Step]) -> list[Step]:
    """A step that the book puts under no quest is taken to lead up to the next one."""
    quest, adopted = "", []
    for step in reversed(steps):
        quest = step.quest or quest
        adopted.append(replace(step, quest=quest))
    return adopted[::-1]


class Plan:
    """A step that fails postpones its quest, and the next quest's steps are taken up meanwhile."""

    def __init__(self, shelf: Shelf, steps: Sequence[Step]) -> None:
        self._shelf, self._steps = shelf, _with_quests(steps)
        self._postponed = Backoff(FIRST_POSTPONEMENT)
        self._failures: Counter[int] = Counter()
        self._states: dict[str, str] = {}
        self._quests: object = None
        self._journal = Journal()
        self.ever_closed: set[int] = set()
        self._last_closed: int | None = None
        self._shelved: Container[str] = ()
        self._shop_steps: dict[str, int] = {}
        self._experience: int
        self._hold(None, 0)

    @property
    def step(self) -> Step | None:
        return None if self.index is None else self._steps[self.index]

    def review(self, seen: Observation, journal: Journal, shelved: Container[str]) -> None:
        if journal is not self._journal:
            self._journal, self._quests = journal, None
            self._hold(None, seen.time)
        self._postponed.now = seen.time
        if (quests := (seen.quests, seen.mode)) != self._quests:
            self._quests = quests
            self._read_quests(seen)
        if (seen.hero.experience or 0) > self._experience:
            self._experience, self._fruitful_at = seen.hero.experience or 0, seen.time
        self._shelved = shelved
        self.advance(seen)

    def advance(self, seen: Observation) -> None:
        """Take up steps until one is found that is still to be done."""
        while True:
            if not (self.step and (seen.dialogue or self.in_talk or self._is_due(self.step, seen))):
                self._hold(self._next(seen), seen.time)
            if not (self.step and self._settle(self.step, seen)):
                return

    def line(self, seen: Observation) -> tuple[int, int] | None:
        """The first of the step's lines that is unsaid and on offer: its place among them, and its reply's number."""
        assert self.step and seen.dialogue
        replies = seen.dialogue.replies
        for place, phrase in enumerate(self.step.say):
            if place not in self.said and replies:
                best = max(replies, key=lambda reply: (match_line(phrase, reply), -len(reply)))
                if match_line(phrase, best) >= LINE_MATCH:
                    return place, replies.index(best) + 1
        return None

    def shop_again(self, seen: Observation) -> None:
        """Reopen the steps that have led into a shop."""
        self._journal.closed.difference_update(self._shop_steps.values())
        self._last_closed = None
        self._hold(None, seen.time)
        self.advance(seen)

    def pause(self, seen: Observation) -> None:
        """Time spent on recovering is not held against the step."""
        self._fruitful_at += seen.interval

    def nothing_left(self, seen: Observation) -> None:
        """All that the step asks for has been done. It stays open if the book promised more of it."""
        assert self.step
        if self._promises(self.step) and not self._is_fulfilled(self.step, seen):
            self.lost(seen)
        else:
            self._close(seen)

    def lost(self, seen: Observation) -> None:
        assert self.step and self.index is not None
        self._lost_for += seen.interval
        if self._lost_for >= LOST_SECONDS or self.step.optional or self.index in self.ever_closed:
            self._fail(seen)

    def _settle(self, step: Step, seen: Observation) -> bool:
        """Whether the step has just been closed or given up."""
        dialogue = seen.dialogue
        if (
            dialogue
            and step.kind in ("talk", "use")
            and (self.expects_talk or same_name(step.target, dialogue.speaker))
        ):
            self.in_talk = True
        if not dialogue:
            self.said.clear()
        if dialogue and dialogue.wares is not None:
            if self.in_talk and self.index is not None:
                self._shop_steps[step.target] = self.index
            return False
        if dialogue and self.in_talk:
            over = self._is_fulfilled(step, seen) if self._promises(step) else bool(step.say)
            if not over or self.line(seen):
                return False
            self._close(seen)
        elif self._is_fulfilled(step, seen) or (self.in_talk and not self._promises(step)):
            self._close(seen)
        elif self.in_talk or seen.time - self._fruitful_at > BARREN_SECONDS:
            self._fail(seen)
        else:
            return False
        return True

    @staticmethod
    def _promises(step: Step) -> bool:
        return bool(step.gains or (step.effect and step.quest) or (step.kind == "take" and step.target))

    def _is_fulfilled(self, step: Step, seen: Observation) -> bool:
        if step.effect and step.quest:
            state = self._states.get(step.quest)
            return state is not None and (step.effect == "opens" or state != "open")
        if step.gains:
            return all(carried(seen, name) for name in step.gains)
        if step.until_level:
            return seen.hero.level >= step.until_level
        if step.kind == "go" and step.point and not step.target:
            return same_name(step.place, seen.place) and math.dist(step.point, seen.hero.position) < ARRIVED
        if step.kind == "go":
            return seen.mode != "world_map" and same_name(step.target, seen.place)
        if step.kind == "equip":
            return any(item.equipped and same_name(step.target, item.name) for item in seen.inventory)
        return step.kind == "take" and bool(step.target) and carried(seen, step.target) >= step.count

    def _read_quests(self, seen: Observation) -> None:
        """A quest's state closes every step that leads up to it, so the plan can begin from any save."""
        self._states = {known.name: each.state for each in seen.quests if (known := self._shelf.quest(each.name))}
        for quest, state in self._states.items() if not seen.dialogue else ():
            own = [index for index, step in enumerate(self._steps) if step.quest == quest]
            effect = "opens" if state == "open" else "finishes"
            marks = [index for index in own if self._steps[index].effect == effect]
            last = marks[0] if marks else -1 if state == "open" else len(self._steps)
            self._journal.closed.update(index for index in own if index <= last)
        if self.index in self._journal.closed:
            self._close(seen)

    def _is_due(self, step: Step, seen: Observation) -> bool:
        return step.level <= seen.hero.level and step.quest not in self._postponed and step.quest not in self._shelved

    def _next(self, seen: Observation) -> int | None:
        """The book's first, except that a quest in hand is not left for one that was put off."""
        firsts: dict[str, int] = {}
        for index, step in enumerate(self._steps):
            if index not in self._journal.closed:
                firsts.setdefault(step.quest, index)
        due = [index for index in firsts.values() if self._is_due(self._steps[index], seen)]
        last = self._last_closed
        if last is not None and last + 1 in due and self._steps[last].quest == self._steps[last + 1].quest:
            return last + 1
        return min(due, default=None)

    def _hold(self, index: int | None, now: float) -> None:
        self.index = index
        self.said: set[int] = set()
        self.in_talk = self.expects_talk = False
        self._lost_for, self._fruitful_at, self._experience = 0.0, now, 0

    def _close(self, seen: Observation) -> None:
        assert self.index is not None
        self._journal.closed.add(self.index)
        self.ever_closed.add(self.index)
        self._last_closed = self.index
        self._hold(None, seen.time)

    def _fail(self, seen: Observation) -> None:
        """Only a step that opens or finishes a quest is never passed over. What led up to it is done again."""
        step, index = self.step, self.index
        assert step and index is not None
        self._failures[index] += 1
        spent = step.optional or not step.quest or index in self.ever_closed or self._failures[index] > 1
        if spent and not (step.effect and step.quest):
            self._journal.closed.add(index)
        else:
            self._postponed.suspend(step.quest)
            for earlier in reversed(range(index)):
                if self._steps[earlier].quest == step.quest:
                    if self._steps[earlier].effect:
                        break
                    self._journal.closed.discard(earlier)
        self._hold(None, seen.time)
