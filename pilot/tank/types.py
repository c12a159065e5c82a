"""The observation and the action of a tank. Metres, seconds and radians; x is east, y north and z up."""

import math

from msgspec import Struct

from eye.claims import Verdict
from pilot.picture import Picture
from pilot.tank.physics import HEIGHT, MUZZLE_HEIGHT
from pilot.tank.world import World


class Tank(Struct, frozen=True):
    """`heading` runs anticlockwise from east and `spin` is its rate. `reload` is the time until the gun can fire."""

    id: int
    team: str
    alive: bool
    x: float
    y: float
    z: float
    heading: float
    vx: float
    vy: float
    spin: float
    reload: float

    def distance_to(self, other: "Tank") -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def turn_to(self, x: float, y: float) -> float:
        """The turn that would face a point, from -pi to pi, positive to the left."""
        return math.remainder(math.atan2(y - self.y, x - self.x) - self.heading, math.tau)


class Shot(Struct, frozen=True):
    """A shot in flight. It goes straight, for `seconds_left` unless it hits a tank, and spares its owner's team."""

    owner: int
    team: str
    x: float
    y: float
    z: float
    vx: float
    vy: float
    seconds_left: float


class Observation(Struct, frozen=True):
    """The engine's state at one instant. `interval` is the game time until the next decision.

    `verdicts` holds the eye's latest answers by tank id, for the tanks that were on screen and in range.
    `picture` is there only for a pilot whose class sets `wants_picture = True`.
    """

    time: float
    interval: float
    me: Tank
    others: list[Tank]
    shots: list[Shot]
    verdicts: dict[int, Verdict]
    world: World
    picture: Picture | None = None

    @property
    def enemies(self) -> list[Tank]:
        """The living tanks of other teams."""
        return [tank for tank in self.others if tank.alive and tank.team != self.me.team]

    def in_sight(self, tank: Tank) -> bool:
        """Whether the map leaves a clear line from the muzzle's height to a tank's centre."""
        me = self.me
        return self.world.clear((me.x, me.y, me.z + MUZZLE_HEIGHT), (tank.x, tank.y, tank.z + HEIGHT / 2))


class Action(Struct, frozen=True, forbid_unknown_fields=True):
    """Steering holds until the next decision; `fire` is one pull of the trigger, before the tank moves on.

    `speed` and `turn` are shares of the most that the tank can do, from -1 to 1: positive is ahead and left.
    Larger values count as full. `target` names the tank that the shot is meant for.
    """

    speed: float = 0.0
    turn: float = 0.0
    fire: bool = False
    target: int | None = None

    def __post_init__(self) -> None:
        if not (math.isfinite(self.speed) and math.isfinite(self.turn)):
            raise ValueError(f"speed and turn must be finite numbers, not {self.speed} and {self.turn}")
