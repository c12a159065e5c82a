"""Does the eye's bearing come from the pixels? Each claim is moved sideways, and the aim should not follow it.

    python benchmarks/eye_aim.py SAMPLES [--eye bzflag]

Use samples that the eye did not learn from.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from arena.eyes.shipped import find_eye
from eye import Eye
from eye.folder import read_folders, with_pixels
from eye.pixels import cut

SHIFTS = (0.0, 0.05, 0.1, 0.2)
"""In widths of the claim's box."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--eye", default="bzflag")
    options = parser.parse_args()
    eye, dice = Eye.load(find_eye(options.eye)), np.random.default_rng(0)
    camera, errors = eye.model.camera, {shift: [] for shift in SHIFTS}
    for stored, pixels in with_pixels(*read_folders([options.samples])):
        sample = stored.sample
        screen, claims = cut(pixels, sample.rect, camera.screen), [one.claim for one in sample.objects]
        for place, one in enumerate(sample.objects):
            if one.sight != "visible" or not (box := eye.model.windows.box(camera, one.claim)):
                continue
            for shift in SHIFTS:
                lie = math.degrees(shift * (box[2] - box[0]) / camera.focal) * dice.choice([-1, 1])
                moved = [*claims[:place], replace(one.claim, bearing=one.claim.bearing + lie), *claims[place + 1 :]]
                bearing = eye.judge_picture(screen, moved, sample.glows)[place].bearing
                errors[shift].append((abs(lie), math.nan if bearing is None else abs(bearing - one.claim.bearing)))
    print("shift  still seen  claim's error (median, 95%)  eye's error (median, 95%), in degrees")
    for shift, found in errors.items():
        seen = np.array([pair for pair in found if not math.isnan(pair[1])])
        (claim, own), (claim_high, own_high) = np.percentile(seen, [50, 95], axis=0)
        share = len(seen) / len(found)
        print(f"{shift:5.0%}  {share:10.1%}  {claim:13.3f} {claim_high:13.3f}  {own:11.3f} {own_high:12.3f}")


if __name__ == "__main__":
    main()
