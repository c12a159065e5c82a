"""Carries out the step that the plan holds."""

import math
from collections.abc import Callable, Container, Hashable, Iterable
from typing import TypeVar

from pilot.rpg import Command, Creature, Exit, Observation, Point, Thing
from pilot.rpg.books import Goal, Step, same_name
from pilot.rpg.rules import moves
from pilot.rpg.rules.chart import Chart, Gate
from pilot.rpg.rules.intent import Intent, Key, key_of, way_to
from pilot.rpg.rules.journal import Journal
from pilot.rpg.rules.memory import Memory
from pilot.rpg.rules.plan import Plan

T = TypeVar("T", Creature, Thing, Exit)
Errand = tuple[Goal, Intent]

AT_HAND = 12
"""Steps within which "the chest" or "the items" of a step must lie."""
HEADINGS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}


class Errands:
    def __init__(self, plan: Plan, chart: Chart, memory: Memory, suspended: Container[Hashable]) -> None:
        self._plan, self._chart, self._memory, self._suspended = plan, chart, memory, suspended
        self._index: int | None = None
        self.sought: Point | None = None
        """Where the step's target is, if no way is known to lead there."""
        self._begin()

    def next(self, seen: Observation, journal: Journal) -> Errand | None:
        """None if there is no step, or it offers nothing to do just now."""
        while True:
            index, errand = self._plan.index, self._attempt(seen, journal)
            if self._plan.index == index:
                return errand
            self._plan.advance(seen)

    def _attempt(self, seen: Observation, journal: Journal) -> Errand | None:
        plan, step = self._plan, self._plan.step
        if plan.index != self._index:
            self._index = plan.index
            self._begin()
        if step is None or seen.dialogue:
            return None
        self._journal, self._finished, self.sought = journal, False, None
        if step.kind == "go" and (step.target or not step.point):
            errand = self._journey(seen, step.target, step.heading)
        elif step.place and (seen.mode == "world_map" or not same_name(step.place, seen.place)):
            errand = self._from_inventory(seen, step) or self._journey(seen, step.place)
        else:
            errand = self._from_inventory(seen, step) or self._here(seen, step)
        if self._finished:
            plan.nothing_left(seen)
        elif errand is None and not seen.combat:
            plan.lost(seen)
        return errand

    def done(self, intent: Intent) -> None:
        """Told of each command that ran to its end."""
        if intent.target is not None and intent.target == self._operating:
            self._operated += 1

    def chose(self, intent: Intent) -> None:
        self._plan.expects_talk = intent.target is not None and intent.target in (self._partner, self._operating)
        if intent.command and intent.command.verb == "talk" and intent.target == self._stranger:
            self.asking_around = True
        elif not (intent.command and intent.command.verb == "reply"):
            self.asking_around = False

    def _begin(self) -> None:
        self._operating: Hashable = None
        self._partner: Key | None = None
        self._stranger: Key | None = None
        self._operated = 0
        self.asking_around = False

    def _from_inventory(self, seen: Observation, step: Step) -> Errand | None:
        if step.kind not in ("use", "equip") or self._operated >= step.count:
            return None
        item = next((item for item in seen.inventory if same_name(step.target, item.name)), None)
        if item is None or (target := (step.kind, item.name)) in self._suspended:
            return None
        self._operating = target
        command = Command("use" if step.kind == "use" else "equip", target=item.id)
        return Goal(step.kind), Intent(None if seen.hero.busy else command, f"{step.kind} {item.name}", target)

    def _here(self, seen: Observation, step: Step) -> Errand | None:
        if self._operated >= step.count:
            self._finished = True
            return None
        if step.kind == "go" and step.point:
            walk = moves.walk(seen, Point(*step.point), "walk to the book's spot")
            return None if walk.target in self._suspended else (Goal.EXPLORE, walk)
        if step.kind == "talk":
            return self._talk(seen, step)
        if step.kind == "kill":
            return self._kill(seen, step)
        kinds = {"take": ("item",), "search": ("container",)}.get(step.kind, ("door", "terminal", "sign", "scenery"))
        things = [
            each
            for each in seen.things
            if each.kind in kinds
            and each.usable
            and (same_name(step.target, each.name) if step.target else way_to(each) <= AT_HAND)
            and (step.kind == "use" or key_of(seen, each) not in self._journal.handled)
        ]
        if thing := self._nearest(seen, things):
            if step.target and step.kind != "take":
                self._operating = key_of(seen, thing)
            return Goal.USE if step.kind == "use" else Goal.LOOT, moves.handle(seen, thing)
        self._finished = not step.target
        return self._way_round(seen, things) if step.target else None

    def _talk(self, seen: Observation, step: Step) -> Errand | None:
        people = [each for each in seen.creatures if each.can_talk]
        named = [each for each in people if same_name(step.target, each.name)]
        if person := self._nearest(seen, named):
            self._partner = key_of(seen, person)
            return Goal.TALK, moves.talk(seen, person)
        if named:
            return self._way_round(seen, named)
        # A game may show a name only once its owner has given it.
        strangers = [each for each in people if key_of(seen, each) not in self._journal.met]
        described = [each for each in strangers if any(same_name(name, each.name) for name in step.aliases)]
        if person := self._likeliest(seen, step, described) or self._likeliest(seen, step, strangers):
            self._stranger = key_of(seen, person)
            return Goal.TALK, moves.talk(seen, person)._replace(why=f"ask whether {person.name} is {step.target}")
        return None

    def _likeliest(self, seen: Observation, step: Step, people: list[Creature]) -> Creature | None:
        """The one nearest to where the book says to look."""
        people = [each for each in people if each.path is not None and key_of(seen, each) not in self._suspended]
        if point := step.point:
            return min(people, key=lambda each: math.dist(each.position or point, point), default=None)
        return min(people, key=way_to, default=None)

    def _kill(self, seen: Observation, step: Step) -> Errand | None:
        def is_meant(each: Creature) -> bool:
            return same_name(step.target, each.name) or same_name(step.target, each.kind)

        prey = list(filter(is_meant, seen.creatures)) if step.target else seen.hostiles
        if foe := self._nearest(seen, [each for each in prey if each.can_attack]):
            return Goal.FIGHT, moves.attack(seen, foe)
        if foe := self._nearest(seen, [each for each in prey if key_of(seen, each) not in self._journal.met]):
            return Goal.TALK, moves.talk(seen, foe)
        self._finished = not prey or (not step.effect and all(each.path is None for each in prey))
        return None if self._finished else self._way_round(seen, prey)

    def _nearest(self, seen: Observation, among: Iterable[T]) -> T | None:
        return moves.nearest(seen, among, self._suspended)

    def _way_round(self, seen: Observation, targets: list[T]) -> Errand | None:
        """To what no walk leads to: through whatever can be opened or broken near it."""
        if not targets or any(each.path is not None for each in targets):
            return None
        self.sought = targets[0].position
        if barrier := moves.barrier(seen, targets, self._journal.handled, self._suspended):
            return Goal.LOOT if barrier.kind == "container" else Goal.USE, moves.handle(seen, barrier)
        return None

    def _journey(self, seen: Observation, place: str, heading: str = "") -> Errand | None:
        if seen.mode == "world_map":
            return (Goal.TRAVEL, intent) if (intent := moves.travel(seen, place, self._suspended)) else None
        exit = self._exit(seen, lambda gate: gate.to.casefold() == place.casefold())
        exit = exit or self._exit(seen, lambda gate: same_name(place, gate.to)) or self._guess(seen, heading)
        if exit:
            return Goal.LEAVE, moves.leave(seen, exit)
        guides = (each for each in seen.creatures if each.can_talk and self._memory.leads_to(each.name, place))
        if guide := self._nearest(seen, guides):
            return Goal.TALK, moves.talk(seen, guide)
        return self._way_round(seen, [each for each in seen.exits if same_name(place, each.to)])

    def _exit(self, seen: Observation, arrives: Callable[[Gate], bool]) -> Exit | None:
        return self._chart.way(seen, arrives, self._suspended)

    def _guess(self, seen: Observation, heading: str) -> Exit | None:
        """Where no way is known: the book's heading, or the world map."""
        exits = [each for each in seen.exits if each.path is not None and key_of(seen, each) not in self._suspended]
        if "travel" in seen.verbs and (outward := [each for each in exits if each.to_map is None]):
            return min(outward, key=way_to)
        east, south = (sum(way[axis] for name, way in HEADINGS.items() if name in heading) for axis in (0, 1))
        new = [each for each in exits if each.to not in self._chart.last_visit] if heading else []
        return max(new, key=lambda each: each.position.x * east + each.position.y * south, default=None)
