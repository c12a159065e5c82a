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
ADJACENT, NEAR, QUIET_WITHIN, GUNSHOT = 2.5, 6, 9, 12
STICKING = 2
"""So much nearer must another foe be to be turned to."""
CROWD = 3
MOST_BLOWS = 16
"""A foe that takes more to kill is not sought out."""
GIANT_BLOWS = 45
UNDER_FIRE = 3
"""Seconds after a wound."""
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
        self.giants: list[Creature] = []
        self.quiet = True
        self._resting = self._retreating = self._under_fire = False
        self._rest_heals, self._rested_in_vain = False, 0.0
        self._health, self._hit_at = 0.0, -math.inf
        self._refuge: Point | None = None

    def review(self, seen: Observation) -> None:
        if (health := seen.hero.health) < self._health:
            self._hit_at = seen.time
        elif self._resting and not self.threats:
            self._rest_heals |= health > self._health
            self._rested_in_vain += seen.interval
        self._health, self._under_fire = health, seen.time - self._hit_at < UNDER_FIRE
        in_turns = seen.combat is not None and seen.combat.action_points is not None
        close = sorted((each for each in seen.hostiles if in_turns or each.distance <= GUNSHOT), key=way_to)
        if in_turns:
            self.threats = [each for each in close if each.path is not None or each.in_sight]
        else:
            self.threats = self._real_time_threats(seen, [each for each in close if each.path is not None])
        hurt = bool(self.threats) and health_share(seen) < HURT
        self._retreating = hurt and (self._retreating or self._is_beaten(seen, CRITICAL))
        near = any(each.path is not None and (each.in_sight or each.path <= QUIET_WITHIN) for each in close)
        self.quiet = seen.mode == "map" and not (in_turns or near or self._under_fire)

    def _real_time_threats(self, seen: Observation, foes: list[Creature]) -> list[Creature]:
        """A giant is passed by until it strikes. Shots from nobody near come from whoever is next nearest."""
        self.giants = [each for each in foes if blows_to_kill(seen, each) > GIANT_BLOWS]
        others = [each for each in foes if each not in self.giants]
        if self._retreating:
            return [each for each in others if way_to(each) <= GUNSHOT]
        near = [each for each in others if way_to(each) <= (NEAR if each.in_sight else ADJACENT)]
        if self._under_fire and not near:
            return [each for each in self.giants if way_to(each) <= ADJACENT] or others[:1]
        return near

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

    @property
    def recovering(self) -> bool:
        """While this holds, nothing is worth going back for."""
        return self._retreating or self._resting

    def is_losing(self, seen: Observation) -> bool:
        return (self._retreating and self._is_beaten(seen, HURT)) or any(each in self.giants for each in self.threats)

    def _is_beaten(self, seen: Observation, below: float) -> bool:
        """A foe that is a blow or two from death is finished off all the same, and a cure comes before a flight."""
        blows = sum(blows_to_kill(seen, each) for each in self.threats)
        return blows > 2 and health_share(seen) < below and not any(item.kind == "cure" for item in seen.inventory)

    def rest(self, seen: Observation, wants_to_save: bool) -> Intent | None:
        wanted = WHOLE if self._resting or wants_to_save else HURT
        safe = not (self.threats or self._under_fire)
        self._resting = self.rest_heals and health_share(seen) < wanted and safe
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
        at_it = seen.hero.doing.target if seen.hero.doing else None

        def effort(foe: Creature) -> float:
            return max(way_to(foe), 1.5) + blows_to_kill(seen, foe) / 3 - STICKING * (foe.id == at_it)

        foe = min(foes, key=effort, default=None)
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
