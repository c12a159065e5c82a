"""Starts the match whose plan is on standard input, says so on standard output, and waits there to be killed."""

import signal
import sys
from pathlib import Path

import msgspec

from arena.match.local import play_locally
from arena.match.messages import Call, Reply
from arena.match.seat import Seat
from arena.plan import MatchPlan

PLAYING = b"playing\n"


class _WaitingSeat(Seat):
    def turn(self, call: Call) -> Reply:
        sys.stdout.buffer.write(PLAYING)
        sys.stdout.flush()
        while True:
            signal.pause()


def main() -> None:
    inputs, out = map(Path, sys.argv[1:])
    play_locally(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=MatchPlan), inputs, out, _WaitingSeat)
