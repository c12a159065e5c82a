"""The actor for a match's game server and clock."""

import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from actors.attempt import Attempt
from actors.wire import Link
from arena.match.host import host_match
from arena.match.messages import Bulletin, Call, Reply

HEARTBEAT_SECONDS = 1.0


class _Seats:
    def __init__(self, attempt: Attempt, coordinator: Any, opened: ExitStack) -> None:
        self._attempt, self._coordinator, self._next_heartbeat = attempt, coordinator, 0.0
        self._links: list[Link[Any]] = []
        for seat in range(len(attempt.plan.seats)):
            link: Link[Any] = Link(
                attempt.seat_address(seat), Reply | bytes, f"seat {seat}", attempt.start_patience, listen=True
            )
            self._links.append(opened.enter_context(closing(link)))

    def greetings(self) -> list[bytes]:
        return [link.receive() for link in self._links]

    def call(self, calls: Mapping[int, Call]) -> dict[int, Reply]:
        for seat, call in calls.items():
            self._links[seat].send(call)
        replies = {seat: self._links[seat].receive() for seat in calls}
        if calls and time.monotonic() > self._next_heartbeat:
            self._heartbeat(call.tick)
        return replies

    def _heartbeat(self, tick: int) -> None:
        if not self._next_heartbeat:  # the first turn waited for the pilots to be built
            for link in self._links:
                link.be_patient(self._attempt.turn_patience)
        self._next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
        self._coordinator.heartbeat.remote(self._attempt.number, tick)


class HostActor:
    def play(self, attempt: Attempt, coordinator: Any) -> None:
        attempt.folder.mkdir(exist_ok=True)
        with ExitStack() as opened:
            referee: Link[Bulletin] = Link(attempt.referee_address, Bulletin, "the referee", attempt.turn_patience)
            opened.callback(referee.close)
            host_match(attempt.plan, attempt.folder / "host", _Seats(attempt, coordinator, opened), referee.send)
