"""The actor for a match's game server and clock."""

import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from actors.attempt import Attempt
from actors.wire import Link
from arena.match.host import host_match
from arena.match.messages import Bulletin, Call, Reply

HEARTBEAT_SECONDS = 0.5


class _Seats:
    def __init__(self, attempt: Attempt, coordinator: Any, opened: ExitStack) -> None:
        self._attempt, self._coordinator = attempt, coordinator
        self._next_heartbeat, self._begun = time.monotonic() + HEARTBEAT_SECONDS, False
        self._links: list[Link[Any]] = []
        for seat in range(len(attempt.plan.seats)):
            link: Link[Any] = Link(
                attempt.seat_address(seat), Reply | bytes, f"seat {seat}", attempt.turn_patience, listen=True
            )
            self._links.append(opened.enter_context(closing(link)))

    def greetings(self) -> list[bytes]:
        greetings = [link.receive() for link in self._links]
        self._be_patient(self._attempt.first_turn_patience)
        return greetings

    def call(self, calls: Mapping[int, Call]) -> dict[int, Reply]:
        for seat, call in calls.items():
            self._links[seat].send(call)
        replies = {seat: self._links[seat].receive() for seat in calls}
        if calls and call.tick and not self._begun:
            self._begun = True
            self._be_patient(self._attempt.turn_patience)
        if calls and self._begun and time.monotonic() > self._next_heartbeat:
            self._next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
            self._coordinator.heartbeat.remote(self._attempt.number, call.tick)
        return replies

    def _be_patient(self, seconds: float) -> None:
        for link in self._links:
            link.be_patient(seconds)


class HostActor:
    def ready(self) -> None:
        """Returns once Ray has found this actor a free core."""

    def play(self, attempt: Attempt, coordinator: Any) -> None:
        attempt.folder.mkdir(exist_ok=True)
        with ExitStack() as opened:
            referee: Link[Bulletin] = Link(attempt.referee_address, Bulletin, "the referee", attempt.turn_patience)
            opened.callback(referee.close)
            host_match(attempt.plan, attempt.folder / "host", _Seats(attempt, coordinator, opened), referee.send)
