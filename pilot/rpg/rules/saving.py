"""When to save, which save a death goes back to, and when to give up a trapped hero."""

import math
from collections import Counter

from pilot.rpg import SCRATCH_SLOTS, START_SLOT, Command, Observation, Point
from pilot.rpg.rules.intent import Intent
from pilot.rpg.rules.journal import Journal

# Game seconds, at two decisions each.
BETWEEN_SAVES = 45
ANYWAY_AFTER = 300
SETTLING = 15
QUICK_DEATH = 40
TRAPPED_AFTER = 75
BETWEEN_RELOADS = 150

QUICK_DEATHS_TO_ABANDON = 2
FAILED_MOVES = 3
MOVES = ("walk", "leave")


class Saving:
    """Everything here goes by the engine's counters, and nothing by what was asked for."""

    def __init__(self) -> None:
        self.abandoned: set[int] = set()
        self._journals = {START_SLOT: Journal()}
        self._quick_deaths: Counter[int] = Counter()
        self._before: Observation | None = None
        self._saved: object = None
        self._asked: tuple[object, Journal] | None = None
        self._loaded: int | None = None
        self._asked_at = self._loaded_at = self._arrived_at = 0.0
        self._reload_asked_at = -math.inf
        self._spot: Point | None = None
        self._moved_since_load = False
        self._failed_moves, self._failing_since = 0, 0.0

    def review(self, seen: Observation) -> Journal | None:
        """After a load, returns the journal as it stood in that save."""
        before, self._before, saves = self._before, seen, seen.saves
        if before is None:
            self._saved, self._spot = _progress(seen), seen.hero.position
            return None
        if saves.saves > before.saves.saves and self._asked:
            slot = saves.slots[-1]
            self._saved, self._journals[slot] = self._asked
            self.abandoned.discard(slot)
            self._quick_deaths[slot], self._loaded = 0, None
        if saves.loads > before.saves.loads:
            return self._after_load(seen, died=saves.deaths > before.saves.deaths)
        if seen.map != before.map:
            self._arrived_at = seen.time
        if seen.map != before.map or (self._spot and math.dist(self._spot, seen.hero.position) > 1):
            self._spot, self._moved_since_load, self._failed_moves = seen.hero.position, True, 0
        if seen.dialogue or seen.hero.health < before.hero.health:
            self._failed_moves = 0
        elif seen.mode == "map" and not seen.probes:
            self._fail_to_move(seen)
        return None

    def sent(self, seen: Observation, command: Command | None, journal: Journal) -> None:
        verb = command.verb if command else None
        if verb in MOVES:
            self._fail_to_move(seen)
        elif verb == "save":
            self._asked, self._asked_at = (_progress(seen), journal.copy()), seen.time
        elif verb == "reload":
            self._reload_asked_at = seen.time

    def rescue(self, seen: Observation) -> Intent | None:
        """What cannot wait for a quiet moment."""
        trapped = self._failed_moves >= FAILED_MOVES and seen.time - self._failing_since >= TRAPPED_AFTER
        if trapped and self._loaded and not self._moved_since_load:
            self.abandoned.add(self._loaded)
        good = next((slot for slot in reversed(seen.saves.slots) if slot not in self.abandoned), START_SLOT)
        if good != seen.saves.on_death:
            return Intent(Command("load_on_death", number=good), "abandon the newest save", "abandon", pressing=True)
        if trapped and seen.time - self._reload_asked_at >= BETWEEN_RELOADS:
            return Intent(Command("reload"), "reload, since no move works", pressing=True)
        return None

    def is_due(self, seen: Observation) -> bool:
        waited = seen.time - max(self._asked_at, self._loaded_at)
        return waited >= ANYWAY_AFTER or (waited >= BETWEEN_SAVES and _progress(seen) != self._saved)

    def save(self, seen: Observation) -> Intent | None:
        """For a quiet moment."""
        able_to_move = seen.probes and self._failed_moves < FAILED_MOVES
        if seen.hero.doing or not able_to_move or seen.time - self._arrived_at < SETTLING or not self.is_due(seen):
            return None
        held = seen.saves.slots
        slot = min(
            SCRATCH_SLOTS, key=lambda slot: (slot not in self.abandoned, held.index(slot) if slot in held else -1)
        )
        return Intent(Command("save", number=slot), f"save in slot {slot}", pressing=True)

    def _fail_to_move(self, seen: Observation) -> None:
        """Every try counts as a failure until the hero is seen to have moved."""
        self._failing_since = self._failing_since if self._failed_moves else seen.time
        self._failed_moves += 1

    def _after_load(self, seen: Observation, died: bool) -> Journal:
        slot = seen.saves.on_death
        if died and slot == self._loaded and seen.time - self._loaded_at <= QUICK_DEATH:
            self._quick_deaths[slot] += 1
            if self._quick_deaths[slot] >= QUICK_DEATHS_TO_ABANDON and slot != START_SLOT:
                self.abandoned.add(slot)
        self._loaded, self._loaded_at, self._saved = slot, seen.time, _progress(seen)
        self._spot, self._moved_since_load, self._failed_moves = seen.hero.position, False, 0
        return self._journals.get(slot, Journal()).copy()


def _progress(seen: Observation) -> object:
    hero = seen.hero
    return hero.experience, hero.level, seen.map, seen.quests, hero.skills, hero.perks
