"""The goals that come first: healing, arming, fighting, fleeing and resting."""

import math
from collections.abc import Container, Hashable

from pilot.rpg import Command, Creature, Observation, Point
from pilot.rpg.books import Goal
from pilot.rpg.rules import moves
from pilot.rpg.rules.gear import Gear
from pilot.rpg.rules.intent import Intent, Intents, key_of, way_to
from pilot.rpg.rules.lessons import Circumstances

# Shares of full health.
CRITICAL, HURT, WHOLE = 0.4, 0.7, 0.9
# Steps.
ADJACENT, NEAR, QUIET_WITHIN = 2.5, 6, 9
CROWD = 3
MOST_BLOWS = 16
"""A foe that takes more to kill is not sought out."""
RESTING_TRIAL = 30
"""Seconds of rest without any gain that show that this game heals nobody by itself."""


def health_share(seen: Observation) -> float:
    return seen.hero.health / max(seen.hero.max_health, 1)


def blows_to_kill(seen: Observation, foe: Creature) -> float:
    damage = seen.hero.damage or (seen.weapon.damage if seen.weapon else None)
    if not (damage and foe.health):
        return 0
    return foe.health / max(sum(damage) / 2 * (1 if foe.hit_chance is None else foe.hit_chance), 0.01)


class Survival:
    def __init__(self, suspended: Container[Hashable]) -> None:
        self._suspended = suspended
        self.threats: list[Creature] = []
        self.quiet = True
        self._resting = False
        self._rest_heals, self._rested_in_vain = False, 0.0
        self._health, self._hit_at = 0.0, -math.inf
        self._refuge: Point | None = None

    def review(self, seen: Observation) -> None:
        in_turns = seen.combat is not None and seen.combat.action_points is not None
        close = sorted((each for each in seen.hostiles if in_turns or each.distance <= QUIET_WITHIN), key=way_to)
        self.threats = [each for each in close if _threatens(each, in_turns)]
        if (health := seen.hero.health) < self._health:
            self._hit_at = seen.time
        elif self._resting and not self.threats:
            self._rest_heals |= health > self._health
            self._rested_in_vain += seen.interval
        self._health = health
        self._under_fire = seen.time - self._hit_at < 3
        near = any(each.path is not None and (each.in_sight or each.path <= QUIET_WITHIN) for each in close)
        self.quiet = seen.mode == "map" and not (in_turns or near or self._under_fire)

    @property
    def rest_heals(self) -> bool:
        return self._rest_heals or self._rested_in_vain < RESTING_TRIAL

    def circumstances(self, seen: Observation, foe: Creature | None = None) -> Circumstances:
        foe = foe or next(iter(self.threats), None)
        hurt, kind = health_share(seen) < HURT, (foe.kind or foe.name) if foe else ""
        return Circumstances(
            seen.place, kind, hurt, len(self.threats) >= CROWD, bool(seen.weapon), seen.hero.level // 2
        )

    def intents(self, seen: Observation, gear: Gear) -> Intents:
        intents: Intents = {}
        share = health_share(seen)
        cures = [item for item in seen.inventory if item.kind == "cure"]
        if cures and share < HURT:
            missing = seen.hero.max_health - seen.hero.health
            cure = min(cures, key=lambda item: abs((item.heals or missing) - missing))
            needed = share < CRITICAL if self.threats or self._under_fire else not self.rest_heals
            command = Command("heal", target=cure.id)
            intents[Goal.HEAL] = Intent(command, f"heal with {cure.name}", pressing=True) if needed else None
        if upgrades := [each for each in gear.upgrades() if each.target not in self._suspended]:
            intents[Goal.EQUIP] = upgrades[0]._replace(pressing=True)
        if self.threats:
            intents[Goal.FIGHT], intents[Goal.FLEE] = self._fight(seen), self._flee(seen)
        else:
            self._refuge = None
        if seen.combat and "end_turn" in seen.verbs:
            intents[Goal.END_TURN] = Intent(Command("end_turn"), "end the turn", pressing=True)
        return intents

    def is_losing(self, seen: Observation) -> bool:
        """A foe that is a blow or two from death is finished off all the same."""
        blows = sum(blows_to_kill(seen, each) for each in self.threats)
        return blows > 2 and health_share(seen) < CRITICAL

    def rest(self, seen: Observation, wants_to_save: bool) -> Intent | None:
        wanted = WHOLE if self._resting or wants_to_save else HURT
        safe = not (self.threats or self._under_fire)
        self._resting = self.rest_heals and health_share(seen) < wanted and (safe or self._resting)
        if not (self._resting and safe):
            return None
        halt = Command("walk", point=seen.hero.position) if seen.hero.doing else None
        return Intent(halt, "rest", pressing=True)

    def _fight(self, seen: Observation) -> Intent | None:
        combat, weapon = seen.combat, seen.weapon
        cost = weapon.attack_points if weapon and weapon.attack_points else 1
        if combat and combat.action_points is not None and combat.action_points < cost:
            return None
        foes = [each for each in self.threats if each.can_attack and key_of(seen, each) not in self._suspended]
        foe = min(foes, key=lambda each: max(way_to(each), 1.5) + blows_to_kill(seen, each) / 10, default=None)
        return moves.attack(seen, foe)._replace(pressing=True) if foe else None

    def _flee(self, seen: Observation) -> Intent | None:
        if seen.combat and seen.combat.action_points == 0:
            return None
        here = seen.hero.position
        foes = [each.position for each in seen.hostiles if each.position and each.path is not None and each.path < 25]

        def safety(point: Point) -> float:
            halfway = Point((here.x + point.x) / 2, (here.y + point.y) / 2)
            return sum(min((math.dist(spot, foe) for foe in foes), default=0) for spot in (halfway, point))

        points = [each.position for each in seen.probes if (seen.map, each.position) not in self._suspended]
        if not (self._refuge and seen.hero.doing and math.dist(here, self._refuge) > 2):
            self._refuge = None
        if self._refuge is None or safety(self._refuge) < safety(here):
            self._refuge = max(points, key=safety, default=None)
        if self._refuge is None or safety(self._refuge) <= safety(here):
            return None
        return moves.walk(seen, self._refuge, f"flee from {self.threats[0].name}", run=True)._replace(pressing=True)


def _threatens(foe: Creature, in_turns: bool) -> bool:
    if foe.path is None:
        return in_turns and foe.in_sight
    return in_turns or foe.path <= (NEAR if foe.in_sight else ADJACENT)
