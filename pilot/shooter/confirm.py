"""The confirm-only rule: all that an eye may change in what a pilot knows."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from eye.claims import Verdict
from pilot.shooter.types import Thing


def confirm(things: Sequence[Thing], verdicts: Mapping[int, Verdict]) -> list[Thing]:
    """The same things in the same order, with those on screen that the eye saw and the ray missed now `seen`."""
    return [
        replace(thing, seen=True)
        if thing.on_screen and not thing.seen and thing.id in verdicts and verdicts[thing.id].answer == "seen"
        else thing
        for thing in things
    ]
