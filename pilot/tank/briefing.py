"""A tank's situation in words for a language model, and its answer as an action."""

import math
import re

import msgspec

from pilot.tank.dodging import threats
from pilot.tank.driving import turn_share
from pilot.tank.physics import MUZZLE_HEIGHT, RELOAD_SECONDS, SHOT_RANGE, SHOT_SPEED, TOP_SPEED, TURN_RATE
from pilot.tank.types import Action, Observation, Tank

MOST_ENEMIES = 4
LOOKING = {"ahead": 0, "left": 45, "right": -45, "behind": 180}

ANSWER_SCHEMA = {
    "type": "object",
    "properties": {"turn": {"type": "number"}, "speed": {"type": "number"}, "fire": {"type": "boolean"}},
    "required": ["turn", "speed", "fire"],
    "additionalProperties": False,
}


class _Answer(msgspec.Struct, frozen=True):
    turn: float
    speed: float
    fire: bool = False


def instructions(interval: float) -> str:
    return (
        "You drive a tank. Destroy enemy tanks and stay alive. One hit kills, and buildings stop shots. "
        f"The gun points straight ahead, reloads in {RELOAD_SECONDS:g} s and reaches {SHOT_RANGE:g} m "
        f"at {SHOT_SPEED:g} m/s. Angles are degrees from your gun: positive is left, negative is right. "
        f"Your orders hold for {interval:.2g} s. Answer with one JSON object and nothing else, with these keys. "
        f'"turn": degrees to turn, at most {math.degrees(TURN_RATE * interval):.0f} either way; '
        "to face an enemy, turn by its angle. "
        f'"speed": from -1 (back) to 1 (ahead, {TOP_SPEED:g} m/s). '
        '"fire": true or false. The shot leaves before you turn, so fire only at a visible enemy whose angle is near 0.'
    )


def situation(seen: Observation) -> str:
    me = seen.me
    lines = ["Gun: ready." if me.reload <= 0 else f"Gun: ready in {me.reload:.1f} s."]
    lines.append("Open ground: " + ", ".join(f"{way} {_open(seen, angle):.0f} m" for way, angle in LOOKING.items()))
    lines += [_enemy(seen, tank) for tank in sorted(seen.enemies, key=me.distance_to)[:MOST_ENEMIES]] or ["No enemy."]
    for ahead, _, direction, speed, _ in threats(seen):
        angle = math.degrees(math.remainder(direction + math.pi - me.heading, math.tau))
        lines.append(f"Shot coming from angle {angle:.0f}, here in {ahead / speed:.1f} s.")
    return "\n".join(lines)


def action_from(reply: str, interval: float) -> Action | None:
    """The last usable JSON object in a reply, so that reasoning and code fences round it do no harm."""
    for candidate in reversed(re.findall(r"\{[^{}]*\}", reply)):
        try:
            answer = msgspec.json.decode(candidate, type=_Answer, strict=False)
        except msgspec.DecodeError:
            continue
        if math.isfinite(answer.turn) and math.isfinite(answer.speed):
            speed = max(-1.0, min(1.0, answer.speed))
            return Action(speed, turn_share(math.radians(answer.turn), interval), answer.fire)
    return None


def _open(seen: Observation, degrees: float) -> float:
    me = seen.me
    heading = me.heading + math.radians(degrees)
    return seen.world.first_hit((me.x, me.y, me.z + MUZZLE_HEIGHT), (math.cos(heading), math.sin(heading)), SHOT_RANGE)


def _enemy(seen: Observation, tank: Tank) -> str:
    me = seen.me
    angle = me.turn_to(tank.x, tank.y)
    drift = math.remainder(me.turn_to(tank.x + tank.vx, tank.y + tank.vy) - angle, math.tau)
    return (
        f"Enemy: angle {math.degrees(angle):.0f}, changing {math.degrees(drift):+.0f} a second, "
        f"{me.distance_to(tank):.0f} m, {'visible' if seen.in_sight(tank) else 'behind a building'}, "
        f"{'loaded' if tank.reload <= 0 else 'reloading'}."
    )
