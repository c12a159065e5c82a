"""The server of a game whose one client runs the whole engine. It only passes on what the client reports."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from arena.games.interface import Event, Turn


class Report(Struct, frozen=True, array_like=True):
    """A client's greeting, which brings the `scene`, and what its `finish` returns. The rest is as in `Turn`."""

    state: Any
    events: list[Event] = []
    unrecorded: bytes = b""
    over: bool = False
    scene: Any = None


encode_report = msgspec.msgpack.Encoder().encode
_read_report = msgspec.msgpack.Decoder(Report).decode


class SoloServer:
    scene: Any = None

    def start(self, greetings: list[bytes]) -> Turn:
        (report,) = map(_read_report, greetings)
        self.scene = report.scene
        return _turn(0, report)

    def advance(self, orders: Mapping[int, bytes], until: int) -> Turn:
        return _turn(until, _read_report(orders[0]))

    def close(self) -> None:
        pass


def _turn(tick: int, report: Report) -> Turn:
    return Turn(tick, {0: b""}, report.state, report.events, report.unrecorded, report.over)
