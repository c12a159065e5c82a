"""The discretionary goals, as the pages alone would have them."""

from collections.abc import Callable, Container, Hashable

from pilot.rpg import Command, Creature, Observation, Point, Thing
from pilot.rpg.books import BookQuest, Goal, Shelf, same_name
from pilot.rpg.rules import moves
from pilot.rpg.rules.chart import Chart, Gate
from pilot.rpg.rules.gear import Gear
from pilot.rpg.rules.intent import Intent, Intents, key_of
from pilot.rpg.rules.journal import Journal

WITHIN = 18
"""Steps. Only a person whom the book names is worth a longer walk."""
ON_THE_WAY = 8
"""Steps that loot may lie from a hero who has something else to do."""
WELCOME = 240
"""Seconds without a gain after which a map is left."""


def quest_stage(seen: Observation) -> int:
    """It grows whenever the quest list changes, and so people may have more to say."""
    return sum(1 + (each.state != "open") + len(each.diary) for each in seen.quests)


class Pastimes:
    def __init__(self, shelf: Shelf, chart: Chart, suspended: Container[Hashable]) -> None:
        self._shelf, self._chart, self._suspended = shelf, chart, suspended
        self._gain: object = None
        self._gained_at = 0.0
        self._heading_for: Point | None = None
        self._hunting_grounds: dict[str, float] = {}
        self._too_full = False

    def review(self, seen: Observation) -> None:
        if (gain := (seen.map, seen.hero.experience, seen.quests)) != self._gain:
            self._gain, self._gained_at = gain, seen.time
        answer = seen.answer
        if answer and answer.refused and answer.command.point:
            self._chart.cross_off(seen, answer.command.point)
        if answer and answer.command.verb in ("pick_up", "drop"):
            self._too_full = answer.command.verb == "pick_up" and "room" in (answer.refused or "")

    def loot(self, seen: Observation, journal: Journal, gear: Gear, within: float) -> Intent | None:
        if self._too_full and (junk := gear.junk()):
            return Intent(Command("drop", target=junk.id), f"drop {junk.name} to make room", pressing=True)

        def tempts(thing: Thing) -> bool:
            return thing.kind == "container" or (thing.kind == "item" and (not thing.item or gear.wants(thing.item)))

        return self._handle(seen, journal, tempts, within)

    def intents(
        self,
        seen: Observation,
        journal: Journal,
        gear: Gear,
        quest: BookQuest | None,
        shunned: Callable[[str], bool],
        is_prey: Callable[[Creature], bool],
    ) -> Intents:
        """`shunned` tells the places of shelved quests."""
        if seen.mode == "world_map":
            return {Goal.TRAVEL: self._travel(seen, quest, shunned)}
        prey = moves.nearest(seen, filter(is_prey, seen.hostiles), self._suspended)
        self._hunting_grounds[seen.map] = bool(prey)
        if shunned(seen.place) and (flight := self._leave(seen, quest, shunned)):
            return {Goal.LEAVE: flight, Goal.EXPLORE: None}
        found = {
            Goal.LOOT: self.loot(seen, journal, gear, WITHIN),
            Goal.TALK: self._talk(seen, journal, quest),
            Goal.USE: self._handle(seen, journal, lambda thing: thing.kind in ("door", "terminal"), WITHIN),
        }
        intents: Intents = {goal: intent for goal, intent in found.items() if intent}
        if prey and not intents:
            intents[Goal.FIGHT] = moves.attack(seen, prey)
        intents[Goal.EXPLORE] = self.explore(seen)
        if any(each.path is not None for each in seen.exits):
            spent = seen.time - self._gained_at > WELCOME or not any(intents.values())
            intents[Goal.LEAVE] = self._leave(seen, quest, shunned) if spent else None
        if not any(intents.values()):
            self._chart.forget_explored(seen)
        return intents

    def explore(self, seen: Observation, toward: Point | None = None) -> Intent | None:
        if self._heading_for and (seen.map, self._heading_for) in self._suspended:
            self._chart.cross_off(seen, self._heading_for)
        self._heading_for = self._chart.frontier(seen, self._heading_for, toward or seen.hero.position)
        if toward and not self._heading_for:
            self._chart.forget_explored(seen)
        return moves.walk(seen, self._heading_for, "explore") if self._heading_for else None

    def _handle(
        self, seen: Observation, journal: Journal, tempts: Callable[[Thing], bool], within: float
    ) -> Intent | None:
        things = (
            each
            for each in seen.things
            if each.usable
            and each.path is not None
            and each.path <= within
            and tempts(each)
            and key_of(seen, each) not in journal.handled
        )
        thing = moves.nearest(seen, things, self._suspended)
        return moves.handle(seen, thing) if thing else None

    def _talk(self, seen: Observation, journal: Journal, quest: BookQuest | None) -> Intent | None:
        people, stage = [each for each in seen.creatures if each.can_talk], quest_stage(seen)
        with_news = [each for each in people if journal.met.get(key_of(seen, each)) != stage]
        for name in self._shelf.people(seen.place, quest.name if quest else "") if with_news else ():
            named = (each for each in with_news if same_name(name, each.name))
            if person := moves.nearest(seen, named, self._suspended):
                return moves.talk(seen, person)
        near = (each for each in people if (each.path or 0) <= WITHIN and key_of(seen, each) not in journal.met)
        person = moves.nearest(seen, near, self._suspended)
        return moves.talk(seen, person) if person else None

    def _leave(self, seen: Observation, quest: BookQuest | None, shunned: Callable[[str], bool]) -> Intent | None:
        """For the quest's place, for known prey, for somewhere new, or else for where the hero was longest ago."""
        visits, places = self._chart.last_visit, quest.places if quest else ()
        wishes: list[Callable[[Gate], bool]] = [
            lambda gate: gate.to not in visits and any(same_name(each, gate.to) for each in places),
            lambda gate: bool(self._hunting_grounds.get(gate.to_map or "")),
            lambda gate: gate.to_map not in self._hunting_grounds and gate.key is not None,
        ]
        for wish in wishes:
            exit = self._chart.way(seen, wish, self._suspended, shunned)
            if exit:
                return moves.leave(seen, exit)
        exits = [each for each in seen.exits if each.path is not None and key_of(seen, each) not in self._suspended]
        exit = min(exits, key=lambda each: (shunned(each.to), visits.get(each.to, 0), each.path), default=None)
        return moves.leave(seen, exit) if exit else None

    def _travel(self, seen: Observation, quest: BookQuest | None, shunned: Callable[[str], bool]) -> Intent | None:
        def appeal(place: str) -> tuple[bool, bool, float]:
            wanted = quest is not None and any(same_name(each, place) for each in quest.places)
            return not shunned(place), wanted, -self._chart.last_visit.get(place, -1)

        places = sorted((*seen.entrances, *seen.destinations), key=appeal, reverse=True)
        return next(filter(None, (moves.travel(seen, place, self._suspended) for place in places)), None)
