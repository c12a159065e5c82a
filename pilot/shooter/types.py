"""The observation and the action of a shooter. Map units, seconds and radians; x is east, y north and z up."""

import math
from typing import Literal

from msgspec import Struct

from eye.claims import Verdict
from pilot.picture import Picture
from pilot.shooter.level import Heights, Level

Role = Literal["enemy", "health", "armour", "ammo", "weapon", "key", "power", "door"]
SLOTS = range(1, 8)


class Player(Struct, frozen=True):
    """`heading` runs anticlockwise from east. `weapon` is the slot in hand, and `ready` says that it can fire now.

    `weapons` holds the ammunition of each slot that has a weapon. `damage_dealt` runs over the whole match.
    """

    alive: bool
    x: float
    y: float
    z: float
    heading: float
    vx: float
    vy: float
    health: int
    armour: int
    weapon: int
    ready: bool
    weapons: dict[int, int]
    keys: list[str]
    damage_dealt: int

    def distance_to(self, x: float, y: float) -> float:
        return math.hypot(x - self.x, y - self.y)

    def turn_to(self, x: float, y: float) -> float:
        """The turn that would face a point, from -pi to pi, positive to the left."""
        return math.remainder(math.atan2(y - self.y, x - self.x) - self.heading, math.tau)


class Thing(Struct, frozen=True):
    """An enemy, pickup or closed door on the radar, which reaches through walls. `x`, `y` and `z` are its centre.

    `seen` is the map's ray from the player's eye to that centre, whichever way the player faces.
    """

    id: int
    role: Role
    kind: str
    x: float
    y: float
    z: float
    vx: float
    vy: float
    radius: float
    on_screen: bool
    seen: bool


class Observation(Struct, frozen=True):
    """The engine's state at one instant. `interval` is the game time until the next decision.

    `life` counts from 0 and rises at each respawn. `things` come nearest first. `verdicts` holds the eye's latest
    answers by id, which `confirm` adds to what is seen. `picture` is there only for a pilot whose class sets
    `wants_picture = True`.
    """

    time: float
    interval: float
    life: int
    me: Player
    things: list[Thing]
    verdicts: dict[int, Verdict]
    level: Level
    heights: Heights
    picture: Picture | None = None


class Action(Struct, frozen=True, forbid_unknown_fields=True):
    """Movement holds until the next decision; `fire`, `use` and `weapon` are each one press.

    `forward`, `strafe` and `turn` are shares of the most that the player can do, from -1 to 1: positive is ahead and
    left. Larger values count as full. `weapon` is a slot to change to, and `target` the enemy that a shot is for.
    """

    forward: float = 0.0
    strafe: float = 0.0
    turn: float = 0.0
    fire: bool = False
    use: bool = False
    weapon: int | None = None
    target: int | None = None

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, movement := (self.forward, self.strafe, self.turn))):
            raise ValueError(f"forward, strafe and turn must be finite numbers, not {movement}")
        if self.weapon is not None and self.weapon not in SLOTS:
            raise ValueError(f"weapon must be a slot from 1 to 7, not {self.weapon!r}")
