"""Compares a replay with its record."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from msgspec import Struct

from arena.blackbox.records import Decision, Happening, Header, Look, Record, State
from arena.blackbox.summary import Scorer

Digested = State | Happening | Decision | Look


class Difference(Struct, frozen=True):
    seconds: float
    what: str


def compare(
    header: Header, recorded: Iterable[Record], replayed: Iterable[Record], before: float
) -> tuple[str, Difference | None]:
    """The replay's digest, and the first thing in it that is not on record. Only ticks `before` count."""
    scorer, first = Scorer(header), None
    for was, now in zip_longest(_digested(header, recorded, before), _digested(header, replayed, before)):
        same = was is not None and now is not None and _essence(was) == _essence(now)
        if now is not None:
            # An action is the replay's input. A pilot's 1 comes back from its type as 1.0, which would hash apart.
            scorer.add(was if same and isinstance(was, Decision) else now)
        if not same and first is None:
            earlier = min((record for record in (was, now) if record is not None), key=lambda record: record.tick)
            first = Difference(earlier.tick / header.ticks_per_second, _name(earlier))
    return scorer.summary().digest, first


def _digested(header: Header, records: Iterable[Record], before: float) -> Iterator[Digested]:
    """Without the looks of seats that had no eye, which only another eye adds."""
    for record in records:
        unjudged = isinstance(record, Look) and header.plan.seats[record.seat].pilot.eye is None
        if isinstance(record, Digested) and record.tick < before and not unjudged:
            yield record


def _essence(record: Digested) -> Any:
    if isinstance(record, Decision):
        return "decision", record.tick, record.seat, record.action
    if isinstance(record, Look):
        return "look", record.tick, record.seat, [graded.verdict for graded in record.graded]
    return record


def _name(record: Digested) -> str:
    if isinstance(record, Decision | Look):
        return f"the {'action' if isinstance(record, Decision) else 'verdicts'} of seat {record.seat}"
    return "the game's state" if isinstance(record, State) else f"the event `{record.name}`"
