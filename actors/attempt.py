"""What the actors of one attempt at a match are told."""

from pathlib import Path

from msgspec import Struct

from actors.wire import endpoint
from arena.guests.process import SET_UP_ALLOWANCE
from arena.plan import MatchPlan


class Site(Struct, frozen=True):
    """A node that is ready for a run. `folder` is its scratch folder."""

    folder: Path
    builds: dict[str, str] = {}

    @property
    def inputs(self) -> Path:
        return self.folder / "inputs"


class Attempt(Struct, frozen=True):
    """`number` is unique on its site. `stalls` holds the ticks at which a pilot stalled in earlier attempts."""

    plan: MatchPlan
    site: Site
    number: int
    stalls: list[int]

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
    def first_turn_patience(self) -> float:
        """Users' pilots are still being built."""
        building = any(seat.pilot.source and not seat.pilot.built_in for seat in self.plan.seats)
        return self.turn_patience + building * SET_UP_ALLOWANCE * self.plan.limits.pilot_stall
