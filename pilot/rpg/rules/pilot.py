"""Reads the situation, gathers an intent for each goal that applies, and lets the chain choose."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from pilot.rpg import Command, Creature, Dialogue, Observation, refusal
from pilot.rpg.books import BookQuest, Card, Fact, Goal, Shelf, same_name
from pilot.rpg.books.goals import OFFERS
from pilot.rpg.rules import chain
from pilot.rpg.rules.chart import Chart
from pilot.rpg.rules.conversation import Conversation
from pilot.rpg.rules.errands import Errands
from pilot.rpg.rules.gear import Gear
from pilot.rpg.rules.intent import Intent, Intents, key_of
from pilot.rpg.rules.journal import Journal
from pilot.rpg.rules.learner import Learner
from pilot.rpg.rules.lessons import decode_memory
from pilot.rpg.rules.levelling import Levelling
from pilot.rpg.rules.memory import Memory
from pilot.rpg.rules.orders import Orders
from pilot.rpg.rules.pastimes import ON_THE_WAY, Pastimes, quest_stage
from pilot.rpg.rules.plan import Plan
from pilot.rpg.rules.saving import Saving
from pilot.rpg.rules.stuck import Stuck
from pilot.rpg.rules.supplies import Supplies
from pilot.rpg.rules.survival import MOST_BLOWS, WHOLE, Survival, blows_to_kill, health_share

IDLE = Intent(None, "nothing to do")
FACT_OF = {goal: fact for fact, goals in OFFERS.items() for goal in goals}


class Rules:
    """It draws no random numbers. `books` and `memory` are the paths of the run's own copies."""

    def __init__(
        self,
        seed: int,
        books: str | Shelf | None = None,
        memory: str | None = None,
        learning: bool = True,
        orders: str | bool = "",
        plan: bool = True,
    ) -> None:
        for name, switch in (("learning", learning), ("plan", plan)):
            if not isinstance(switch, bool):
                raise ValueError(f"{name} is on or off, not {switch!r}")
        self._shelf = shelf = Shelf.load(books)
        self._orders = Orders("" if orders is False else str(orders))
        self.memory = Memory(decode_memory(Path(memory).read_bytes()) if memory and learning else None)
        self._learner = Learner(self.memory) if learning else None
        steps = shelf.steps if plan else ()
        self._journal, self._stuck, self._saving, self._chart = Journal(), Stuck(), Saving(), Chart(steps)
        suspended = self._stuck.targets
        self._plan = Plan(shelf, steps)
        self._errands = Errands(self._plan, self._chart, self.memory, suspended)
        self._pastimes = Pastimes(shelf, self._chart, suspended)
        self._survival, self._levelling, self._supplies = Survival(suspended), Levelling(shelf), Supplies()
        self._conversation: Conversation | None = None
        self._before: Observation | None = None
        self._goal, self._intent = Goal.WAIT, IDLE
        self._quest: BookQuest | None = None
        self._shelved: list[BookQuest] = []
        self._noted: object = None
        self.note: dict[str, Any] | None = None
        self.counts: Counter[str] = Counter()

    def act(self, seen: Observation) -> Command | None:
        self._review(seen)
        intents = self._gather(seen)
        advice = self._shelf.advise(_facts(seen, intents), seen.place, _names(seen))
        licences, step = advice.licences, self._plan.step
        if step:
            licences = {**licences, **dict.fromkeys(step.card.goals, step.card)}
        circumstances = self._survival.circumstances(seen)

        def is_condemned(goal: Goal) -> bool:
            return self.memory.condemns(goal, circumstances) and not (goal is Goal.FIGHT and self._stuck.flees_in_vain)

        sets = chain.narrow(intents, licences, self._orders, self._stuck.goals, is_condemned)
        last = intents.get(self._goal)
        under_way = self._goal if seen.hero.doing and last and last.target == self._intent.target else None
        under_way = under_way if under_way not in (Goal.WAIT, Goal.EXPLORE) and not step else None
        losing = self._survival.is_losing(seen)
        goal = chain.choose(sets.after_experience, intents, losing, under_way, {} if step else advice.votes)
        steered = goal is not chain.choose(sets.after_experience, intents, losing, under_way, {})
        intent = intents[goal] or IDLE
        if self._learner:
            self._learner.chose(seen, goal, intent.target, circumstances)
        self._record(sets, goal, intent, licences, steered)
        return self._commit(seen, goal, intent)

    def _review(self, seen: Observation) -> None:
        before = self._before or seen
        restored = self._saving.review(seen)
        if restored:
            self._journal, self._conversation = restored, None
            if self._learner:
                at_its_place = self._quest and _is_among(before.place, self._quest.places)
                quest = self._quest.name if self._quest and at_its_place else ""
                self._learner.loaded(seen.saves.deaths > before.saves.deaths, quest, before.hero.level)
        else:
            self._follow_up(seen, before)
        if self._learner:
            self._learner.watch(seen)
        self._stuck.review(seen)
        self._chart.review(seen, loaded=restored is not None)
        self._survival.review(seen)
        self._pastimes.review(seen)
        self._shelved = [each for each in self._shelf.quests if self.memory.is_shelved(each.name, seen.hero.level)]
        self._plan.review(seen, self._journal, {each.name for each in self._shelved})
        self._supplies.review(seen)
        if self._survival.quiet and self._supplies.set_out(seen):
            self._plan.shop_again(seen)
        self._quest = self._current_quest(seen)
        self._before = seen

    def _follow_up(self, seen: Observation, before: Observation) -> None:
        """Note what the last command achieved."""
        intent, command = self._intent, self._intent.command
        if (seen.dialogue and not before.dialogue) or (before.dialogue and not seen.dialogue):
            speaker = (seen.dialogue or before.dialogue or Dialogue("", "", [])).speaker
            speakers = [each for each in seen.creatures if each.name == speaker and each.in_sight]
            meant = [each for each in speakers if key_of(seen, each) == intent.target]
            if person := min(meant or speakers, key=lambda each: each.distance, default=None):
                self._journal.met[key_of(seen, person)] = quest_stage(seen)
        if command is None or (seen.answer and seen.answer.refused):
            return
        opened = command.verb == "search" and not any(each.id == command.target and each.usable for each in seen.things)
        if seen.hero.doing == command and not opened:
            return
        self._errands.done(intent)
        if command.verb in ("search", "use"):
            self._journal.handled.add(intent.target)
        elif command.verb == "talk":
            self._journal.met[intent.target] = quest_stage(seen)

    def _current_quest(self, seen: Observation) -> BookQuest | None:
        """The step's; or the first that the game lists as open; or the book's next."""
        if step := self._plan.step:
            return self._shelf.quest(step.quest) if step.quest else None
        listed = [(known, each.state) for each in seen.quests if (known := self._shelf.quest(each.name))]
        begun = {known.name for known, _ in listed}
        ahead = (each for each in self._shelf.quests if each.name not in begun)
        quests = (*(known for known, state in listed if state == "open"), *ahead)
        return next((each for each in quests if each not in self._shelved), None)

    def _is_shunned(self, place: str) -> bool:
        """A shelved quest's place, unless the current quest is there too."""
        shelved = any(_is_among(place, each.places) for each in self._shelved)
        return shelved and not (self._quest and _is_among(place, self._quest.places))

    def _gather(self, seen: Observation) -> Intents:
        if seen.dialogue:
            self._errands.next(seen, self._journal)
            return self._in_dialogue(seen, seen.dialogue)
        self._conversation = None
        gear = Gear(seen)
        intents = self._survival.intents(seen, gear) if seen.mode == "map" else {}
        errand = None if self._survival.recovering else self._errands.next(seen, self._journal)
        if self._survival.threats and errand and errand[0] is Goal.FIGHT:
            errand = None
        if self._survival.recovering:
            self._plan.pause(seen)
        elif self._plan.step is None and not self._survival.threats:
            rest = self._pastimes.intents(seen, self._journal, gear, self._quest, self._is_shunned, self._is_prey)
            intents = rest | intents
        elif seen.mode == "map":
            loot = self._pastimes.loot(seen, self._journal, gear, ON_THE_WAY)
            intents |= {Goal.LOOT: loot} if loot else {}
            intents[Goal.EXPLORE] = self._pastimes.explore(seen, self._errands.sought)
        if errand and (not intents.get(errand[0]) or errand[0] in (Goal.LOOT, Goal.EXPLORE)):
            intents[errand[0]] = errand[1]
        intents[Goal.WAIT] = self._chore(seen) or IDLE
        return {
            goal: None if intent and intent.command and refusal(seen, intent.command) else intent
            for goal, intent in intents.items()
        }

    def _is_prey(self, foe: Creature) -> bool:
        seen = self._before
        assert seen
        if not foe.can_attack or blows_to_kill(seen, foe) > MOST_BLOWS:
            return False
        return not self.memory.condemns(Goal.FIGHT, self._survival.circumstances(seen, foe))

    def _chore(self, seen: Observation) -> Intent | None:
        """What WAIT does, if anything: it keeps the saves, spends levels and rests."""
        survival, saving = self._survival, self._saving
        if rescue := saving.rescue(seen):
            return rescue
        if survival.quiet and (step := self._levelling.next_step(seen)):
            return step
        may_save = survival.quiet and not self._is_shunned(seen.place)
        whole = health_share(seen) >= WHOLE or not survival.rest_heals
        if may_save and whole and (save := saving.save(seen)):
            return save
        return survival.rest(seen, may_save and saving.is_due(seen)) if seen.mode == "map" else None

    def _in_dialogue(self, seen: Observation, dialogue: Dialogue) -> Intents:
        if not dialogue.replies:
            return {Goal.WAIT: IDLE}
        talk = self._conversation or Conversation(self._shelf, self.memory, self._journal, self._is_shunned)
        self._conversation, plan, quest, reply = talk, self._plan, self._quest, None
        if dialogue.wares is not None:
            return {
                Goal.REPLY: talk.in_shop(dialogue, Gear(seen).purchase(dialogue.wares)),
                Goal.WAIT: talk.in_shop(dialogue, None),
            }
        asking_around = self._errands.asking_around and not plan.in_talk
        if plan.step and (plan.in_talk or asking_around) and (line := plan.line(seen)):
            plan.said.add(line[0])
            reply = talk.planned(dialogue, line[1])
        elif plan.step and asking_around:
            reply = talk.introduction(dialogue)
        elif plan.in_talk or not plan.step or plan.step.kind == "go":
            places = (plan.step.target,) if plan.step else quest.places if quest else ()
            words = frozenset(quest.words if quest else ()) if plan.in_talk or not plan.step else None
            reply = talk.inquiry(dialogue, lambda place: _is_among(place, places), words)
        return {Goal.REPLY: reply, Goal.WAIT: talk.way_out(dialogue)}

    def _commit(self, seen: Observation, goal: Goal, intent: Intent) -> Command | None:
        command, doing = intent.command, seen.hero.doing
        self._goal, self._intent = goal, intent
        self._stuck.chose(seen, goal, intent)
        self._errands.chose(intent)
        self._levelling.sent(intent)
        self._chart.head_for(intent.target if goal is Goal.LEAVE else None)
        if doing and command and doing == command:
            return None
        self._saving.sent(seen, command if goal is not Goal.WAIT or intent.why != "rest" else None, self._journal)
        if seen.dialogue and self._conversation and command and command.verb == "reply" and command.number:
            line = seen.dialogue.replies[command.number - 1]
            self._conversation.say(seen.dialogue, line)
            if self._learner:
                self._learner.said(seen, seen.dialogue.speaker, line)
        return command

    def _record(
        self, sets: chain.Sets, goal: Goal, intent: Intent, licences: Mapping[Goal, Card], steered: bool
    ) -> None:
        """A decision that is like the one before, and teaches nothing, has no note of its own."""
        self.counts.update(("decisions", goal.value, *(("steered",) if steered else ())))
        self.counts["steps_closed"] = len(self._plan.ever_closed)
        step, quest, card = self._plan.step, self._quest, None if goal is Goal.WAIT else licences[goal]
        learnt = self._learner.take() if self._learner else []
        if (noted := (sets, goal, intent.why, card, step, quest, steered)) == self._noted and not learnt:
            self.note = None
            return
        self._noted = noted
        note = {
            "goal": goal,
            "why": intent.why,
            "sets": {name.replace("_", " "): goals for name, goals in sets._asdict().items()},
            "page": card and {"cite": card.cite, "text": card.text},
            "step": step and f"{step.kind} {step.target or 'all'} ({step.card.cite})",
            "quest": quest and quest.name,
            "learnt": msgspec.to_builtins(learnt),
        }
        self.note = {name: value for name, value in note.items() if value} | {"steered": steered}


def _facts(seen: Observation, intents: Intents) -> frozenset[Fact]:
    return frozenset(FACT_OF[goal] for goal in intents if goal is not Goal.WAIT)


def _names(seen: Observation) -> tuple[str, ...]:
    return tuple(sorted({each.name for each in seen.creatures}))


def _is_among(place: str, places: tuple[str, ...]) -> bool:
    return any(same_name(each, place) for each in places)
