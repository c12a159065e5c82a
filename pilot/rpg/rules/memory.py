"""The three memories: evidence of deaths, what lines lead to, and the quests that are too hard for now."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping

from pilot.rpg.books import Goal, same_name
from pilot.rpg.rules.lessons import Caused, Circumstances, Died, DiedOnQuest, Led, Lesson, Said, Tried

Z = 1.96
FEWEST_DEATHS = 2
PRIOR_DEATHS, PRIOR_TRIALS = 1, 10
"""Added to the base rate, so that a goal is not condemned for being worse than others that were hardly tried."""
DEATHS_TO_SHELVE = 3


def wilson_lower_bound(deaths: int, trials: int) -> float:
    rate, spread = deaths / trials, Z * Z / trials
    return (rate + spread / 2 - Z * math.sqrt((rate * (1 - rate) + spread / 4) / trials)) / (1 + spread)


def _harmful(deaths: int, trials: int, other_deaths: int, other_trials: int) -> bool:
    base_rate = (other_deaths + PRIOR_DEATHS) / (other_trials + PRIOR_TRIALS)
    return deaths > 0 and wilson_lower_bound(deaths, max(trials, deaths)) > base_rate


def _patterns(now: Circumstances) -> tuple[Hashable, ...]:
    """Each holds the setting, so that what killed an unarmed novice is still tried by an armed veteran."""
    widest = (now.foe or now.place, now.armed, now.rank)
    return widest, (widest, "hurt", now.hurt), (widest, "outnumbered", now.outnumbered)


class Memory:
    """An empty one objects to nothing."""

    def __init__(self, lessons: Mapping[Lesson, int] | None = None) -> None:
        self.lessons: Counter[Lesson] = Counter()
        self._trials: dict[Hashable, Counter[Goal]] = defaultdict(Counter)
        self._deaths: dict[Hashable, Counter[Goal]] = defaultdict(Counter)
        self._destinations: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._lines_said = self._deadly_lines = 0
        for lesson, count in (lessons or {}).items():
            self.learn(lesson, count)

    def learn(self, lesson: Lesson, count: int = 1) -> None:
        self.lessons[lesson] += count
        match lesson:
            case Tried() | Died():
                for pattern in _patterns(lesson.circumstances):
                    (self._trials if isinstance(lesson, Tried) else self._deaths)[pattern][lesson.goal] += count
            case Led():
                self._destinations[lesson.speaker, lesson.line][lesson.place] += count
            case Said():
                self._lines_said += count
            case Caused(outcome="death"):
                self._deadly_lines += count

    def condemns(self, goal: Goal, now: Circumstances) -> bool:
        """Whether it has killed more often than the other goals have in some such situation."""
        for pattern in _patterns(now):
            if (deaths := self._deaths.get(pattern)) and deaths[goal] >= FEWEST_DEATHS:
                trials = self._trials[pattern]
                if _harmful(deaths[goal], trials[goal], deaths.total() - deaths[goal], trials.total() - trials[goal]):
                    return True
        return False

    def is_deadly(self, speaker: str, line: str) -> bool:
        deaths, said = self.lessons[Caused(speaker, line, "death")], self.lessons[Said(speaker, line)]
        return _harmful(deaths, said, self._deadly_lines - deaths, max(self._lines_said - said, 0))

    def provokes(self, speaker: str, line: str) -> bool:
        return any(Caused(speaker, line, outcome) in self.lessons for outcome in ("fight", "wound"))

    def ends_talk(self, speaker: str, line: str) -> bool:
        return Caused(speaker, line, "end") in self.lessons

    def destination(self, speaker: str, line: str) -> str | None:
        places = self._destinations.get((speaker, line))
        return places.most_common(1)[0][0] if places else None

    def leads_to(self, speaker: str, place: str) -> bool:
        return any(
            who == speaker and any(same_name(place, each) for each in places)
            for (who, _), places in self._destinations.items()
        )

    def is_shelved(self, quest: str, level: int) -> bool:
        return self.lessons[DiedOnQuest(quest, level)] >= DEATHS_TO_SHELVE
