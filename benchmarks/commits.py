"""How fast the coordinator gets through matches that cost next to nothing, and how fast `arena status` reads them.

    PYTHONPATH=$PWD/tests/fake python benchmarks/commits.py [--matches 10000]

Each is a whole match of the test suite's fake game, two seats for five turns, through Ray, ZeroMQ and the disk. The
rate runs from the first match's end to the last's. Prints JSON.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil

import arena
from arena.run.progress import Progress


def cpu_of_run() -> float:
    seconds = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:2])
    return seconds


def time_status(*arguments: str) -> dict[str, float]:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-P", "-m", "arena.cli", "status", *arguments], check=True, capture_output=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"seconds": round(wall, 2), "cpu_seconds": round(sum(after[:2]) - sum(before[:2]), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=10_000)
    parser.add_argument("--jobs", type=int)
    asked = parser.parse_args()
    marks: list[tuple[int, float, float]] = []

    def mark(progress: Progress) -> None:
        if progress.over or (progress.ended and not marks):
            marks.append((progress.ended, time.perf_counter(), cpu_of_run()))

    with TemporaryDirectory() as out:
        options = {"game": "fake", "seconds": 0.5, "matches": asked.matches, "jobs": asked.jobs}
        run = arena.run_campaign(**options, out=out, on_progress=mark)
        matches, wall, cpu = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
        figures = {
            "done": sum(match.status == "done" for match in run.matches),
            "matches_a_second": round(matches / wall, 1),
            "cpu_milliseconds_a_match": round(1000 * cpu / matches, 1),
            "status": time_status(out),
            "status_json": time_status(out, "--json"),
        }
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
