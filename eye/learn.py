"""Learning an eye from samples, and grading it on the groups that each fold left out."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from eye import boost, fit
from eye.aim import MARKS_AT
from eye.card import EYE_FORMAT
from eye.claims import Frame
from eye.errors import EyeError
from eye.features import FEATURES, MASKED, Floats
from eye.folder import SHEET_SUFFIX, Stored, read_folders, refuse_bad, with_pixels
from eye.gate import Tally
from eye.grade import Grade, Judged, beside_truth, grade_of, windowed
from eye.judge import MASKED_LIMIT, Eye
from eye.looking import Looker, Optics
from eye.model import Model
from eye.pictures import contact_sheet, save_picture
from eye.pixels import cut, overlap
from eye.samples import Labelled, Pixels
from eye.trees import Forest

FOLDS = 4
BLOCK = 60
"""With too few groups, runs of this many samples stand in for them, since neighbours are near copies."""


class Learnt(NamedTuple):
    """`judged` holds the verdicts behind the grade, and `skipped` what is wrong with each sample left out."""

    eye: Eye
    judged: list[Judged]
    skipped: list[str]

    def save(self, path: Path) -> Path:
        """Write the eye, and beside it a contact sheet of its errors. Gives the sheet's path."""
        self.eye.model.save(path)
        sheet = path.with_suffix(SHEET_SUFFIX)
        save_picture(contact_sheet(self.judged), sheet)
        return sheet


class Rows(NamedTuple):
    """The claims that were looked at and are visible or hidden. `column` is where each truly is."""

    values: Floats
    visible: boost.Bools
    fold: Floats
    column: Floats

    def where(self, chosen: boost.Bools) -> "Rows":
        return Rows(*(field[chosen] for field in self))  # type: ignore[arg-type]


class Lessons:
    """Samples cut down to their windows, and dealt into folds. Each picture is read once."""

    def __init__(self, stored: Sequence[Stored], problems: list[str]) -> None:
        stored = _with_groups(stored)
        samples = [one.sample for one in stored]
        self.camera, self.teacher = samples[0].camera, samples[0].teacher
        self.windows, self.glow_reach = fit.fit_windows(samples), fit.fit_glow_reach(samples)
        self.cases: list[tuple[Stored, Frame, int]] = []
        self._counts = [fit.ColourCounts(self.windows.shapes) for _ in range(FOLDS)]
        folds, finder = _deal(stored), fit.HudFinder(self.camera)
        for one, pixels in with_pixels(stored, problems):
            finder.add(pixels, one.sample.rect)
            self._add(one, pixels, folds[one.sample.group])
        self.hud = finder.hud()

    def _add(self, stored: Stored, pixels: Pixels, fold: int) -> None:
        sample = replace(stored.sample, camera=self.camera)
        self.cases.append((stored, windowed(sample, pixels, self.windows), fold))
        for one in sample.objects:
            if (window := self.windows.window(self.camera, one.claim)) and (held := overlap(window, sample.rect)):
                self._counts[fold].add(one, cut(pixels, sample.rect, held), held)

    def optics(self, left_out: int | None) -> Optics:
        colours = fit.fit_colours([counts for fold, counts in enumerate(self._counts) if fold != left_out])
        return Optics(colours, self.glow_reach, self.hud)

    def rows(self, optics: Optics) -> Rows:
        looks, values = Looker(self.camera, self.windows, optics).look([frame for _, frame, _ in self.cases])
        truths: list[tuple[Labelled, int]] = [
            (one, fold) for stored, _, fold in self.cases for one in stored.sample.objects
        ]
        looked = [truth for truth, look in zip(truths, looks, strict=True) if not look.excuse]
        sights = np.array([one.sight for one, _ in looked], str)
        bearings = np.radians([one.claim.bearing for one, _ in looked])
        columns = self.camera.width / 2 + self.camera.focal * np.tan(bearings)
        rows = Rows(values, sights == "visible", np.array([fold for _, fold in looked]), columns)
        return rows.where(sights != "partial")


def learn_eye(*folders: Path | str, skip_bad: bool = False, progress: Callable[[str], None] = lambda _: None) -> Learnt:
    """Learn from every sample under the folders. The same samples give the same eye.

    Raises EyeError if there is too little to learn from, or if a sample is bad and `skip_bad` is not set.
    """
    stored, problems = read_folders([Path(folder) for folder in folders])
    if not (skip_bad and stored):
        refuse_bad(problems)
    if not stored:
        raise EyeError(f"no samples in {', '.join(map(str, folders))}")
    progress(f"Reading {len(stored):,} samples")
    lessons = Lessons(stored, problems)
    if not skip_bad:
        refuse_bad(problems)
    judged, threshold = _cross_validate(lessons, progress)
    progress("Learning from all folds")
    grade = grade_of(judged)
    model = replace(_fit(lessons, None)[0], threshold=threshold, grade=grade, tally=grade.tally)
    return Learnt(Eye(model), judged, problems)


def _cross_validate(lessons: Lessons, progress: Callable[[str], None]) -> tuple[list[Judged], float]:
    """Each fold's verdicts from an eye that never saw it, at a threshold chosen on the other folds' log odds."""
    models, odds, visible = [], [], []
    for fold in range(FOLDS):
        progress(f"Learning fold {fold + 1} of {FOLDS}")
        model, unseen = _fit(lessons, fold)
        models.append(model)
        odds.append(Forest(model.trees, len(FEATURES)).sums(unseen.values))
        visible.append(unseen.visible)

    def threshold(left_out: int | None) -> float:
        kept = [fold for fold in range(FOLDS) if fold != left_out]
        return boost.fit_threshold(np.concatenate([odds[i] for i in kept]), np.concatenate([visible[i] for i in kept]))

    judged = []
    for fold, model in enumerate(models):
        cases = [case for case in lessons.cases if case[2] == fold]
        answers = Eye(replace(model, threshold=threshold(fold))).judge([frame for _, frame, _ in cases])
        for (stored, _, _), verdicts in zip(cases, answers, strict=True):
            judged += beside_truth(stored, verdicts, fold)
    return judged, threshold(None)


def _fit(lessons: Lessons, left_out: int | None) -> tuple[Model, Rows]:
    """An ungraded eye, and the rows that it did not learn from."""
    optics = lessons.optics(left_out)
    rows = lessons.rows(optics)
    rows = rows.where(rows.values[:, MASKED] < MASKED_LIMIT)
    known = rows.where(rows.fold != left_out)
    if known.visible.all() or not known.visible.any():
        raise EyeError(
            f"too little to learn from: {rows.visible.sum():,} visible and {(~rows.visible).sum():,} hidden claims "
            f"can be judged, and each must occur in two or more groups or blocks of {BLOCK} samples"
        )
    shown = known.where(known.visible)
    model = Model(
        eye_format=EYE_FORMAT,
        camera=lessons.camera,
        windows=lessons.windows,
        tally=Tally(),
        teacher=lessons.teacher,
        threshold=0.5,
        aim=boost.fit_aim(shown.values, shown.column),
        grade=Grade(),
        features=FEATURES,
        trees=boost.fit_trees(known.values[:, :MARKS_AT], known.visible),
        optics=optics,
    )
    return model, rows.where(rows.fold == left_out)


def _with_groups(stored: Sequence[Stored]) -> Sequence[Stored]:
    enough = len({one.sample.group for one in stored} - {""}) >= FOLDS
    places = Counter[str]()
    grouped = []
    for one in stored:
        group = one.sample.group
        if not (group and enough):
            places[group] += 1
            block = f"{group} block {(places[group] - 1) // BLOCK + 1}".strip()
            one = replace(one, sample=replace(one.sample, group=block))
        grouped.append(one)
    return grouped


def _deal(stored: Sequence[Stored]) -> dict[str, int]:
    """The fold of each group: largest first, each to the fold that holds least."""
    sizes, folds = [0] * FOLDS, {}
    for group, count in Counter(one.sample.group for one in stored).most_common():
        folds[group] = sizes.index(min(sizes))
        sizes[folds[group]] += count
    return folds
