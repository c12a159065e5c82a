"""Memory and open files over many short matches of real BZFlag.

    python benchmarks/endurance.py [--matches 280] [--seed 1] [--out DIR]

It weighs the processes that last from match to match: all but the engines, which are new for each. Memory is the sum of
proportional set sizes, without the pages of files, which other programs share. Prints JSON, with the median of each
seventh of the run.
"""

import argparse
import json
import re
import statistics
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import arena
from arena.run.progress import Progress

PARTS = 7
SHORT_MATCH = {"tanks": 2, "seconds": 3, "pilot_stall_seconds": 1}


def kilobytes(process: psutil.Process) -> int:
    sizes = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
    return sum(map(int, re.findall(r"Pss_(?:Anon|Shmem): +(\d+)", sizes)))


def weigh() -> tuple[int, int, int]:
    """Megabytes, open files and processes."""
    size = files = count = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error, OSError):
            if process.name() not in ("bzflag", "bzfs"):
                size, files, count = size + kilobytes(process), files + process.num_fds(), count + 1
    return size // 1024, files, count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=280)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", help="keep the run in this new folder")
    asked = parser.parse_args()
    parts: dict[int, dict[int, tuple[int, int, int]]] = defaultdict(dict)

    def sample(progress: Progress) -> None:
        part = parts[min(progress.ended * PARTS // progress.planned, PARTS - 1)]
        if progress.playing and progress.ended not in part:
            part[progress.ended] = weigh()

    with TemporaryDirectory() as scratch:
        run = arena.run_campaign(
            matches=asked.matches, seed=asked.seed, out=asked.out or scratch, on_progress=sample, **SHORT_MATCH
        )
    medians = [[statistics.median(column) for column in zip(*part.values(), strict=True)] for part in parts.values()]
    figures = {
        "matches": Counter(match.status for match in run.matches),
        "voided_attempts": sum(len(match.faults) for match in run.matches),
        **dict(zip(("megabytes", "open_files", "processes"), zip(*medians, strict=True), strict=True)),
        "last_part_over_first": round(medians[-1][0] / medians[0][0], 3),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
