"""Processor time for each tank-second of real BZFlag, at several tank counts.

    python benchmarks/scale.py [--tanks 6,24,32] [--tank-seconds 720] [--seed 1]

It counts every process of a run, from when a match is a tenth played until it is nine tenths played, so start-up
flatters neither count. Prints JSON.
"""

import argparse
import json
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil

import arena
from arena.run.progress import Progress


def measure(tanks: int, seconds: float, seed: int) -> dict[str, object]:
    samples: list[tuple[float, float]] = []
    started, under_way, megabytes = time.perf_counter(), None, 0

    def sample(progress: Progress) -> None:
        nonlocal under_way, megabytes
        share = progress.playing.get(1, 0)
        if share and under_way is None:
            under_way = time.perf_counter() - started
        if 0.1 <= share <= 0.9:
            cpu, weigh = 0.0, not megabytes and share > 0.5
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    cpu += sum(process.cpu_times()[:2])
                    megabytes += process.memory_full_info().pss // 10**6 if weigh else 0
            samples.append((share, cpu))

    with TemporaryDirectory() as out:
        [match] = arena.run_campaign(
            matches=1, tanks=tanks, seconds=seconds, seed=seed, out=out, on_progress=sample
        ).matches
    (first, cpu_then), (last, cpu_now) = samples[0], samples[-1]
    return {
        "status": match.status,
        "attempts": match.attempts,
        "kills": sum(team["kills"] for team in match.scores.values()),
        "under_way_after_seconds": round(under_way or 0, 1),
        "megabytes": megabytes,
        "cpu_milliseconds_a_tank_second": round(1000 * (cpu_now - cpu_then) / ((last - first) * seconds * tanks), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tanks", default="6,24,32", help="the ratios are to the first")
    parser.add_argument("--tank-seconds", type=int, default=720, help="in each match")
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    found = {
        tanks: measure(int(tanks), asked.tank_seconds // int(tanks), asked.seed) for tanks in asked.tanks.split(",")
    }
    costs = [figures["cpu_milliseconds_a_tank_second"] for figures in found.values()]
    for figures, cost in zip(found.values(), costs, strict=True):
        figures["ratio"] = round(cost / costs[0], 2)
    print(json.dumps(found, indent=1))


if __name__ == "__main__":
    main()
