"""Grading any witness against a teacher's labels, through the call that play uses."""

import bisect
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from eye.claims import Frame, Patch, Verdict, Witness
from eye.errors import EyeError
from eye.folder import Stored, read_folders, refuse_bad, with_pixels
from eye.gate import Tally
from eye.pixels import cut
from eye.samples import Labelled, Pixels, Sample
from eye.windows import Windows

DISTANCE_BANDS = 5


class Judged(NamedTuple):
    """A verdict beside the truth."""

    stored: Stored
    truth: Labelled
    verdict: Verdict
    fold: int | None = None

    @property
    def wrong(self) -> bool:
        seen, sight = self.verdict.answer == "seen", self.truth.sight
        return seen if sight == "hidden" else sight == "visible" and not seen and not self.truth.claim.flags


class Grade(Struct, frozen=True):
    """Tallies by each way of dividing the claims. `abstentions` counts by reason, then by label.

    `bearing_error` is the median and the 95th percentile, in degrees, over confirmed visible claims.
    """

    samples: int = 0
    by_group: dict[str, Tally] = {}
    by_fold: dict[str, Tally] = {}
    by_distance: dict[str, Tally] = {}
    by_kind: dict[str, Tally] = {}
    abstentions: dict[str, dict[str, int]] = {}
    bearing_error: tuple[float, float] | None = None

    @property
    def tally(self) -> Tally:
        return sum(self.by_group.values(), Tally())


def question(sample: Sample, patches: list[Patch]) -> Frame:
    """What an eye may know of a sample: nothing of the teacher's."""
    return Frame(sample.camera, [one.claim for one in sample.objects], sample.glows, patches)


def windowed(sample: Sample, pixels: Pixels, windows: Windows) -> Frame:
    """A sample as a seat would send it."""
    rects = [rect for one in sample.objects if (rect := windows.window(sample.camera, one.claim))]
    return question(sample, [Patch(rect, cut(pixels, sample.rect, rect).tobytes()) for rect in rects])


def beside_truth(stored: Stored, verdicts: Sequence[Verdict], fold: int | None = None) -> list[Judged]:
    asked, answered = [one.claim.id for one in stored.sample.objects], [verdict.id for verdict in verdicts]
    if asked != answered:
        raise EyeError(f"{stored.png}: the witness was asked about claims {asked} and answered {answered}")
    return [Judged(stored, *pair, fold) for pair in zip(stored.sample.objects, verdicts, strict=True)]


def judge_samples(witness: Witness, *folders: Path | str) -> list[Judged]:
    """Show a witness each sample as a whole screen, black outside the sample's rect. Bad samples are refused."""
    stored, problems = read_folders([Path(folder) for folder in folders])
    refuse_bad(problems)
    if not stored:
        raise EyeError(f"no samples in {', '.join(map(str, folders))}")
    judged = []
    for one, pixels in with_pixels(stored, problems):
        screen = one.sample.camera.screen
        frame = question(one.sample, [Patch(screen, cut(pixels, one.sample.rect, screen).tobytes())])
        judged += beside_truth(one, witness.judge([frame])[0])
    refuse_bad(problems)
    return judged


def grade_witness(witness: Witness, *folders: Path | str) -> Grade:
    """The grade of any witness on folders of samples. `grade.tally.passed` is the gate."""
    return grade_of(judge_samples(witness, *folders))


def grade_of(judged: Sequence[Judged]) -> Grade:
    edges, bands = _distance_bands([one.truth.claim.distance for one in judged])
    groups, folds, kinds = (defaultdict[str, Tally](Tally) for _ in range(3))
    distances = {band: Tally() for band in bands}
    abstentions: dict[str, dict[str, int]] = defaultdict(lambda: {"visible": 0, "partial": 0, "hidden": 0})
    bearing_errors = []
    for stored, truth, verdict, fold in judged:
        claim, sight = truth.claim, truth.sight
        if sight == "hidden" and verdict.answer != "seen" and not truth.on_screen(stored.sample.camera):
            continue
        tallies = [
            groups[stored.sample.group],
            kinds[claim.kind],
            distances[bands[bisect.bisect(edges, claim.distance)]],
        ]
        for tally in tallies if fold is None else [*tallies, folds[str(fold + 1)]]:
            tally.add(claim, sight, verdict)
        if verdict.answer == "cannot_judge":
            abstentions[verdict.reason][sight] += 1
        elif verdict.answer == "seen" and sight == "visible" and verdict.bearing is not None:
            bearing_errors.append(abs(verdict.bearing - claim.bearing))
    return Grade(
        samples=len({one.stored.png for one in judged}),
        by_group=dict(groups),
        by_fold=dict(sorted(folds.items())),
        by_distance=distances,
        by_kind=dict(sorted(kinds.items())),
        abstentions=dict(sorted(abstentions.items())),
        bearing_error=tuple(np.percentile(bearing_errors, [50, 95]).round(4).tolist()) if bearing_errors else None,
    )


def _distance_bands(distances: Sequence[float]) -> tuple[list[float], list[str]]:
    """Round edges that share the claims out about equally, whatever a game's unit of length; and the bands' names."""
    if not distances:
        return [], []
    quantiles = np.quantile(distances, np.arange(1, DISTANCE_BANDS) / DISTANCE_BANDS)
    edges = sorted({float(f"{edge:.2g}") for edge in quantiles})
    names = [f"{low:g} to {high:g}" for low, high in zip([0, *edges], edges, strict=False)]
    return edges, [*names, f"{edges[-1]:g} and over"]
