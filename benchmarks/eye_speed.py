"""What the eye costs: microseconds to judge a claim, and seconds to learn from and grade 20,000 samples.

    python benchmarks/eye_speed.py SAMPLES [--eye bzflag] [--count 20000]

SAMPLES is a folder from `arena eye collect`. Kernels are compiled before anything is timed.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.eyes.shipped import find_eye
from eye import Eye, Frame, learn_eye
from eye.folder import Stored, read_folders, with_pixels
from eye.grade import windowed

JUDGED_SAMPLES = 4000


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and CPU seconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def time_judging(eye: Eye, frames: list[Frame]) -> None:
    claims = sum(len(frame.claims) for frame in frames)
    eye.judge(frames[:50])
    for size in (1, 3, 64):
        batches = [frames[start : start + size] for start in range(0, len(frames), size)]
        cpu = min(timed(lambda batches=batches: [eye.judge(batch) for batch in batches])[1] for _ in range(3))
        print(f"{size:>2} frames a call: {cpu / claims * 1e6:.1f} us of CPU a claim, over {claims:,} claims")


def time_learning(stored: list[Stored], count: int) -> None:
    with TemporaryDirectory() as scratch:
        for name, chosen in (("warm", stored[:: max(len(stored) // 300, 1)]), ("timed", stored[:count])):
            folder = Path(scratch, name)
            folder.mkdir()
            for number, one in enumerate(chosen):
                for suffix in (".png", ".json"):
                    (folder / f"{number}{suffix}").symlink_to(one.png.resolve().with_suffix(suffix))
            wall, cpu = timed(lambda folder=folder: learn_eye(folder))
    _, decoding = timed(lambda: [None for _ in with_pixels(stored[:count], [])])
    print(f"{len(stored[:count]):,} samples learnt and graded in {wall:.1f} s, with {cpu:.1f} s of CPU")
    print(f"That is {cpu / decoding:.1f} times the CPU of only decoding their PNG files")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--eye", default="bzflag")
    parser.add_argument("--count", type=int, default=20_000)
    options = parser.parse_args()
    eye = Eye.load(find_eye(options.eye))
    stored, problems = read_folders([options.samples])
    spread = stored[:: max(len(stored) // JUDGED_SAMPLES, 1)]
    time_judging(
        eye, [windowed(one.sample, pixels, eye.model.windows) for one, pixels in with_pixels(spread, problems)]
    )
    if options.count:
        time_learning(stored, options.count)


if __name__ == "__main__":
    main()
