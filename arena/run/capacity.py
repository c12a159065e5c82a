"""How many matches a machine can hold at once."""

import os
from pathlib import Path

import psutil

from arena.errors import BadInput
from arena.games import find_game
from arena.run.record import RunRecord

CREW_MEGABYTES = 300
"""A match's host, referee and game server."""
CGROUP = Path("/sys/fs/cgroup")


def match_megabytes(game: str, seats: int) -> int:
    return CREW_MEGABYTES + seats * find_game(game).seat_megabytes


def free_megabytes() -> int:
    free = psutil.virtual_memory().available
    if limit := _container_limit("memory.max"):
        used = dict(line.split() for line in (CGROUP / "memory.stat").read_text().splitlines())
        free = min(free, limit[0] - int(used["anon"]) - int(used["shmem"]))
    return max(free, 0) // 2**20


def usable_cores() -> int:
    cores, quota = len(os.sched_getaffinity(0)), _container_limit("cpu.max")
    return min(cores, max(quota[0] // quota[1], 1)) if quota else cores


def _container_limit(name: str) -> list[int]:
    words = (CGROUP / name).read_text().split() if (CGROUP / name).exists() else ["max"]
    return [] if words[0] == "max" else list(map(int, words))


def too_large(run: RunRecord, free: str, matches: int = 1) -> BadInput:
    what = (
        f"{matches} matches of {run.most_seats} seats need"
        if matches > 1
        else f"a match of {run.most_seats} seats needs"
    )
    return BadInput(f"{what} about {matches * match_megabytes(run.game, run.most_seats):,} MB of memory, and {free}")


def local_jobs(run: RunRecord, asked: int | None) -> int:
    """One match for each core unless the user says otherwise. Memory may hold fewer of the larger ones."""
    at_once, free = min(asked or 1, run.matches), free_megabytes()
    if at_once * match_megabytes(run.game, run.most_seats) > free:
        raise too_large(run, f"{free:,} MB is free", at_once)
    return asked or usable_cores()
