"""What an eye is asked and what it answers. Light to import: every seat uses these."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

Answer = Literal["seen", "not_seen", "cannot_judge"]


class Rect(NamedTuple):
    """Whole pixels from the top left of the screen; `right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top


Box = tuple[float, float, float, float]
"""Left, top, right and bottom in fractional pixels. It may reach past the screen."""


class Camera(Struct, frozen=True, array_like=True):
    """A level pinhole camera with square pixels. `fov` is the angle across the screen, in degrees."""

    width: int
    height: int
    fov: float

    @property
    def focal(self) -> float:
        """Pixels for one unit sideways at one unit ahead."""
        return self.width / 2 / math.tan(math.radians(self.fov) / 2)

    @property
    def screen(self) -> Rect:
        return Rect(0, 0, self.width, self.height)


class Claim(Struct, frozen=True, array_like=True):
    """The engine's word that an object is there. It says nothing of what the picture shows.

    `distance` runs from the camera to the object's centre. `bearing` is the level angle from straight ahead,
    positive to the right, and `elevation` the angle above the level, both in degrees. Each flag names a reason,
    decided by the engine's geometry alone, why the claim cannot be judged, such as `point_blank`.
    """

    id: int
    kind: str
    distance: float
    bearing: float
    elevation: float = 0.0
    flags: tuple[str, ...] = ()


class Glow(Struct, frozen=True, array_like=True):
    """A shot or explosion: a billboard that hides what lies behind it and writes no depth.

    `x` and `y` are its centre and `radius` half its side, in pixels.
    """

    kind: str
    distance: float
    x: float
    y: float
    radius: float


class Patch(Struct, frozen=True, array_like=True):
    """Part of a picture: three bytes a pixel, rows from top to bottom."""

    rect: Rect
    rgb: bytes


class Frame(Struct, frozen=True, array_like=True):
    """One question to an eye. Each claim's window lies wholly inside one of the patches."""

    camera: Camera
    claims: list[Claim]
    glows: list[Glow]
    patches: list[Patch]


class Verdict(Struct, frozen=True, array_like=True):
    """The answer to one claim. `box` is where the eye looked; a claim that is seen has a `bearing` from its pixels."""

    id: int
    answer: Answer
    reason: str = ""
    score: float | None = None
    bearing: float | None = None
    box: Box | None = None


class Witness(Protocol):
    """Anything that can be the arena's eye."""

    def judge(self, frames: Sequence[Frame]) -> list[list[Verdict]]:
        """One verdict for each claim of each frame, in order. It depends on that frame alone."""
