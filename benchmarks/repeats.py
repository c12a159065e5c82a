"""Plays one match again and again on an overloaded machine, with one job and with two, and counts the digests.

Prints JSON, and exits 1 unless there is one digest, and another seed gives another.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from arena.api import runs
from arena.spec.models import CampaignSpec
from arena.spec.reading import read_request
from arena.spec.resolve import resolve


def digests(folder: Path, repeats: int, jobs: int, seconds: int, seed: int) -> list[str | None]:
    request = read_request(CampaignSpec, None, {"seconds": seconds, "seed": seed, "jobs": jobs, "out": folder})
    record, inputs = resolve(request, "campaign")
    record = replace(record, matches=repeats, casts=[replace(record.casts[0], seed=seed)])
    return [match.digest for match in runs.play(record, inputs, request.spec, None, time.monotonic()).matches]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--spinners", type=int, default=len(os.sched_getaffinity(0)), help="busy loops to run beside it"
    )
    asked = parser.parse_args()
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(asked.spinners)]
    try:
        with TemporaryDirectory() as scratch:
            alone = max(asked.repeats // 5, 1)
            found = {
                f"jobs {jobs}": Counter(digests(Path(scratch, str(jobs)), count, jobs, asked.seconds, asked.seed))
                for jobs, count in ((1, alone), (2, asked.repeats - alone))
            }
            (other,) = digests(Path(scratch, "other"), 1, 1, asked.seconds, asked.seed + 1)
    finally:
        for spinner in spinners:
            spinner.kill()
    print(json.dumps({**found, "another seed": other, "load": os.getloadavg()[2]}, indent=1))
    distinct = {digest for counts in found.values() for digest in counts}
    sys.exit(len(distinct) != 1 or other in distinct or None in distinct)


if __name__ == "__main__":
    main()
