"""What the actors of one attempt at a match are told."""

from pathlib import Path

from msgspec import Struct

from actors.wire import endpoint
from arena.guests.process import SET_UP_ALLOWANCE
from arena.plan import MatchPlan


class Site(Struct, frozen=True):
    """A node that is ready for a run. `folder` is its scratch folder."""

    name: str
    folder: Path
    builds: dict[str, str]

    @property
    def inputs(self) -> Path:
        return self.folder / "inputs"

    @property
    def eye_address(self) -> str:
        return endpoint(self.folder, "eye")


class Attempt(Struct, frozen=True):
    """`number` is unique on its site."""

    plan: MatchPlan
    site: Site
    number: int

    @property
    def folder(self) -> Path:
        return self.site.folder / str(self.number)

    @property
    def output(self) -> Path:
        return self.folder / "out"

    @property
    def referee_address(self) -> str:
        return endpoint(self.folder, "referee")

    def seat_address(self, seat: int) -> str:
        return endpoint(self.folder, f"{seat}.seat")

    @property
    def turn_patience(self) -> float:
        """Longer than a seat's own waits, so that the seat is the one to name what is stuck."""
        return 1.5 * self.plan.limits.engine + self.plan.limits.pilot_stall

    @property
    def start_patience(self) -> float:
        return self.turn_patience + SET_UP_ALLOWANCE * self.plan.limits.pilot_stall
