"""Plays one match inside this process, with no Ray and no socket. It is the same match as the actors would play."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from arena.blackbox.summary import Summary
from arena.games import find_game
from arena.guests.eyes import open_eye
from arena.match.host import host_match
from arena.match.messages import Bulletin, Call, Reply
from arena.match.referee import Referee
from arena.match.seat import AskEye, Seat
from arena.plan import MatchPlan

MakeSeat = Callable[[MatchPlan, int, Path, Path, AskEye], Seat]


class _Seats:
    def __init__(self, seats: list[Seat]) -> None:
        self._seats = seats

    def greetings(self) -> list[bytes]:
        return [seat.greeting for seat in self._seats]

    def call(self, calls: Mapping[int, Call]) -> dict[int, Reply]:
        return {seat: self._seats[seat].turn(call) for seat, call in calls.items()}


def play_locally(plan: MatchPlan, inputs: Path, out: Path, make_seat: MakeSeat = Seat) -> Summary:
    """The black box goes into the new folder `out`. `inputs` holds the files that the plan names."""
    with ExitStack() as opened:
        scratch = Path(opened.enter_context(TemporaryDirectory(prefix="arena-")))
        referee = opened.enter_context(closing(Referee(plan, out, find_game(plan.game).prepare())))
        eyes = {
            key: opened.enter_context(open_eye(eye, inputs, scratch / f"eye-{key}", plan.limits))
            for key, eye in plan.eyes.items()
        }
        seats = []
        for index in range(len(plan.seats)):
            seat = make_seat(plan, index, scratch / str(index), inputs, lambda key, frame: eyes[key].judge([frame])[0])
            seats.append(opened.enter_context(closing(seat)))

        def tell_referee(bulletin: Bulletin) -> None:
            referee.read(msgspec.msgpack.decode(msgspec.msgpack.encode(bulletin), type=Bulletin))

        host_match(plan, scratch / "host", _Seats(seats), tell_referee)
        return referee.summary()
