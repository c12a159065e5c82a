"""One decision: from the goals that apply to the one that is pursued. No stage adds a goal."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

from pilot.rpg.books import Goal
from pilot.rpg.rules.intent import DISCRETIONARY, Intents
from pilot.rpg.rules.orders import Orders

SURVIVAL = (Goal.REPLY, Goal.HEAL, Goal.EQUIP, Goal.FIGHT, Goal.FLEE, Goal.END_TURN)
WHEN_LOSING = (Goal.REPLY, Goal.HEAL, Goal.FLEE, Goal.EQUIP, Goal.FIGHT, Goal.END_TURN)


class Sets(NamedTuple):
    """Each lies within the one before, and each holds WAIT."""

    applicable: list[Goal]
    licensed: list[Goal]
    admissible: list[Goal]
    feasible: list[Goal]
    not_suspended: list[Goal]
    after_experience: list[Goal]


def narrow(
    intents: Intents,
    licences: Container[Goal],
    orders: Orders,
    suspended: Container[Goal],
    is_condemned: Callable[[Goal], bool],
) -> Sets:
    def keep(goals: Sequence[Goal], wanted: Callable[[Goal], bool]) -> list[Goal]:
        return [goal for goal in goals if goal is Goal.WAIT or wanted(goal)]

    applicable = [goal for goal in Goal if goal in intents]
    licensed = keep(applicable, licences.__contains__)
    admissible = keep(licensed, orders.narrow(set(licensed)).__contains__)
    feasible = keep(admissible, lambda goal: intents[goal] is not None)
    not_suspended = keep(feasible, lambda goal: goal not in suspended)
    trusted = keep(not_suspended, lambda goal: not is_condemned(goal))
    # To stand still under attack is worse than anything that experience has against fighting or fleeing.
    if Goal.FLEE in intents and Goal.FIGHT not in trusted and Goal.FLEE not in trusted:
        trusted = keep(not_suspended, lambda goal: goal in trusted or goal in (Goal.FIGHT, Goal.FLEE))
    if trusted == [Goal.WAIT]:  # waiting teaches nothing, so the verdict would stand for ever
        trusted = not_suspended
    return Sets(applicable, licensed, admissible, feasible, not_suspended, trusted)


def choose(
    goals: Sequence[Goal], intents: Intents, losing: bool, under_way: Goal | None, votes: Mapping[Goal, float]
) -> Goal:
    """Survival, then chores and rest, then what is under way, then by the votes."""
    for goal in (*(WHEN_LOSING if losing else SURVIVAL), Goal.WAIT):
        if goal in goals and (intent := intents[goal]) and intent.pressing:
            return goal
    if under_way and under_way in goals:
        return under_way
    if Goal.LOOT not in goals or Goal.FIGHT not in goals:
        for goal in (Goal.EQUIP, Goal.FIGHT, Goal.TRAVEL):
            if goal in goals:
                return goal
    free = [goal for goal in DISCRETIONARY if goal in goals]
    return max(free, key=lambda goal: votes.get(goal, 0), default=Goal.WAIT)
