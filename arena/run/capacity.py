"""How many matches a machine can hold at once."""

import os

import psutil

from arena.errors import BadInput
from arena.games import find_game
from arena.run.record import RunRecord

CREW_MEGABYTES = 300
"""A match's host, referee and game server."""


def match_megabytes(run: RunRecord) -> int:
    return CREW_MEGABYTES + run.most_seats * find_game(run.game).seat_megabytes


def local_jobs(run: RunRecord, asked: int | None) -> int:
    """One match for each core unless the user says otherwise, and never more than fit in free memory."""
    needed, free = match_megabytes(run), psutil.virtual_memory().available // 2**20
    if needed * (asked or 1) > free:
        what = (
            f"{asked} matches of {run.most_seats} seats need"
            if asked and asked > 1
            else f"a match of {run.most_seats} seats needs"
        )
        raise BadInput(f"{what} about {needed * (asked or 1):,} MB of memory, and {free:,} MB is free")
    return asked or min(len(os.sched_getaffinity(0)), free // needed)
