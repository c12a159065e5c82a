"""Drives a pilot: one of ours inside the seat, and a user's in a child process."""

import importlib
import traceback
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from arena.games import find_game
from arena.guests.process import Guest, GuestFailed, Invitation
from arena.plan import Limits, MatchPlan, Source

A = TypeVar("A")


class Traits(Struct, frozen=True):
    """What a pilot's class asks of its seat. `tunable` gives the range of each option that is worth tuning."""

    wants_picture: bool = False
    interval: float | None = None
    tunable: dict[str, tuple[int | float, int | float]] = {}


class Answer(Struct, Generic[A], frozen=True, array_like=True):
    """`counts` holds what the pilot's own counts gained in this decision."""

    action: A | None
    note: Any = None
    printed: str = ""
    counts: dict[str, int] = {}


class Driver(Protocol):
    @property
    def wants_picture(self) -> bool: ...

    def act(self, observation: Any) -> Answer[Any]:
        """Raises GuestFailed if the pilot is at fault."""

    def close(self) -> None: ...


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    if not hasattr(value, "tolist"):
        raise GuestFailed(f"returned nonsense: a {type(value).__name__} cannot be recorded")
    return value.tolist()


def failure_of(error: BaseException) -> GuestFailed:
    if isinstance(error, GuestFailed):
        return error
    return GuestFailed(
        f"raised {type(error).__name__}: {error}"[:500], "".join(traceback.format_exception(error))[-8000:]
    )


class Flight:
    """One instance of a pilot's class."""

    def __init__(self, pilot_class: Any, options: dict[str, Any], action_type: type) -> None:
        self._pilot, self._action_type = pilot_class(**options), action_type
        if not callable(getattr(self._pilot, "act", None)):
            raise GuestFailed("has no method `act`")
        declared = {name: getattr(self._pilot, name) for name in Traits.__struct_fields__ if hasattr(self._pilot, name)}
        self.traits = msgspec.convert(declared, Traits, strict=False)
        self._counted: dict[str, int] = {}

    def act(self, observation: Any) -> Answer[Any]:
        action = self._pilot.act(observation)
        if action is not None and not isinstance(action, self._action_type):
            raise GuestFailed(f"returned nonsense: {action!r:.80} is neither None nor an {self._action_type.__name__}")
        gained = {}
        if counts := getattr(self._pilot, "counts", None):
            gained = {name: more for name, count in counts.items() if (more := count - self._counted.get(name, 0))}
            self._counted = dict(counts)
        return Answer(action, getattr(self._pilot, "note", None), "", gained)


class BuiltInDriver:
    def __init__(self, game: str, source: Source, options: dict[str, Any]) -> None:
        try:
            pilot_class = getattr(importlib.import_module(source.module), source.name)
            self._flight = Flight(pilot_class, options, find_game(game).types()[1])
        except Exception as error:
            raise failure_of(error) from error
        self.wants_picture = self._flight.traits.wants_picture

    def traits(self) -> Traits:
        return self._flight.traits

    def act(self, observation: Any) -> Answer[Any]:
        try:
            return self._flight.act(observation)
        except Exception as error:
            raise failure_of(error) from error

    def close(self) -> None:
        pass


class ChildDriver:
    def __init__(
        self, game: str, source: Source, options: dict[str, Any], folder: Path, inputs: Path, limits: Limits
    ) -> None:
        self._answer_type: Any = Answer[find_game(game).types()[1]]  # type: ignore[misc]
        self._guest = Guest(Invitation("pilot", game, source, str(inputs), options, limits.pilot_cpu), folder, limits)
        self._traits: Traits | GuestFailed | None = None
        self._sent: dict[str, Any] = {}

    def traits(self) -> Traits:
        """Waits until the class is built."""
        if self._traits is None:
            try:
                self._traits = self._guest.answer(Traits)
            except GuestFailed as failure:
                self._traits = failure
        if isinstance(self._traits, GuestFailed):
            raise self._traits
        return self._traits

    @property
    def wants_picture(self) -> bool:
        try:
            return self.traits().wants_picture
        except GuestFailed:
            return False  # `act` will say why

    def act(self, observation: Any) -> Answer[Any]:
        self.traits()
        now = asdict(observation)
        self._guest.ask({name: value for name, value in now.items() if self._sent.get(name, self) is not value})
        self._sent = now
        answer: Answer[Any] = self._guest.answer(self._answer_type)
        return answer

    def close(self) -> None:
        self._guest.close()


def open_pilot(plan: MatchPlan, index: int, folder: Path, inputs: Path) -> BuiltInDriver | ChildDriver | None:
    """None for the game's own AI."""
    seat = plan.seats[index]
    if seat.pilot.source is None:
        return None
    options = {**seat.pilot.options, "seed": seat.seed}
    if seat.pilot.built_in:
        return BuiltInDriver(plan.game, seat.pilot.source, options)
    return ChildDriver(plan.game, seat.pilot.source, options, folder, inputs, plan.limits)
