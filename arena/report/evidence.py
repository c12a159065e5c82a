"""What the replay shows of each shot and hold, within an allowance of bytes for the pictures."""

import heapq
import io
import math
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from arena.blackbox.records import Header, Trigger
from arena.report import wording

if TYPE_CHECKING:
    from eye.explain import Explainer, Explanation

MOST_TRIGGERS = 3000
MOST_RECORDED_BYTES = 96 * 2**20
LEVELS_IN_OCTAVE = 16
"""A depth is shown as a byte: this many times its binary logarithm."""


class Evidence:
    """Past a limit, pilots' mistakes come first, then holds, then pilots' shots, and last the game's own AI's."""

    def __init__(self, header: Header, inputs: Path, unit: str) -> None:
        self._header, self._inputs, self._unit = header, inputs, unit
        self._kept: list[tuple[int, int, Trigger]] = []
        self._recorded_bytes = 0
        self.count = self.pictured = 0

    def add(self, trigger: Trigger) -> None:
        ours = self._header.plan.seats[trigger.seat].pilot.source is not None
        worth = ours + (trigger.outcome == "hold") + 2 * (ours and wording.is_mistake(trigger))
        heapq.heappush(self._kept, (worth, -self.count, trigger))
        self.count += 1
        self._recorded_bytes += len(trigger.picture) + len(trigger.depth)
        while len(self._kept) > MOST_TRIGGERS or self._recorded_bytes > MOST_RECORDED_BYTES:
            *_, dropped = heapq.heappop(self._kept)
            self._recorded_bytes -= len(dropped.picture) + len(dropped.depth)

    def packed(self, allowance: float) -> tuple[list[dict[str, Any]], bytearray]:
        """The triggers in order, and the pictures that they point into. With no limit, no picture loses anything."""
        entries, pictures = [], bytearray()
        for _, number, trigger in sorted(self._kept, reverse=True):
            entries.append(entry := self._entry(-number, trigger))
            if len(pictures) < allowance:
                picture = trigger.picture if allowance == math.inf else _as_jpeg(trigger.picture)
                start = len(pictures)
                pictures += picture + _depth_picture(trigger)
                entry |= {"at": (start, start + len(picture), len(pictures)), "rules": self._rules(trigger)}
                entry |= {"rect": trigger.rect, "box": _rounded(trigger.box)}
                entry["eyeBox"] = _rounded(trigger.verdict.box if trigger.verdict else None)
                self.pictured += 1
        return sorted(entries, key=lambda entry: entry["number"]), pictures

    def _entry(self, number: int, trigger: Trigger) -> dict[str, Any]:
        pilot, verdict = self._header.plan.seats[trigger.seat].pilot, trigger.verdict
        return {
            "number": number,
            "tick": trigger.tick,
            "seat": trigger.seat,
            "outcome": trigger.outcome,
            "target": trigger.target,
            "answer": verdict and verdict.answer,
            "score": verdict and verdict.score and round(verdict.score, 4),
            "finding": wording.FINDINGS[wording.finding(trigger)],
            "mistake": wording.is_mistake(trigger),
            "claim": wording.claim_words(trigger, self._unit),
            "gate": wording.gate_words(trigger, pilot),
            "eye": wording.eye_words(trigger, pilot, self._header.ticks_per_second),
            "referee": wording.referee_words(trigger),
        }

    def _rules(self, trigger: Trigger) -> "Explanation | str | None":
        """Only where the run's eye, asked again, gives the score on record. Otherwise it says why there are none."""
        plan, verdict = self._header.plan, trigger.verdict
        key = plan.seats[trigger.seat].pilot.eye
        if not (key and trigger.asked and verdict and verdict.score is not None):
            return None
        path = self._inputs / plan.eyes[key].source.path
        explainer = _explainer(path) if path.resolve().is_relative_to(self._inputs.resolve()) else None
        found = explainer and explainer.explain(trigger.asked, verdict.id)
        if found and math.isclose(found.score, verdict.score, abs_tol=1e-9):
            return found
        return "The rules cannot be shown: the run's eye is missing, or another version learnt it."


@lru_cache(8)
def _explainer(path: Path) -> "Explainer | None":
    """None for an eye that is missing, or that another version learnt."""
    from eye.explain import Explainer
    from eye.model import read_model

    try:
        return Explainer(read_model(path))
    except ValueError:
        return None


def _rounded(box: tuple[float, ...] | None) -> list[float] | None:
    return [round(edge, 1) for edge in box] if box else None


def _saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def _as_jpeg(png: bytes) -> bytes:
    """Colour keeps its full resolution, since a far target is a few pixels of it."""
    return _saved(Image.open(io.BytesIO(png), formats=["PNG"]), "JPEG", quality=80, subsampling=0, optimize=True)


def _depth_picture(trigger: Trigger) -> bytes:
    levels = _levels().take(np.frombuffer(trigger.depth, "<u2"))
    return _saved(Image.frombytes("L", (trigger.rect.width, trigger.rect.height), levels), "PNG", compress_level=3)


@cache
def _levels() -> NDArray[np.uint8]:
    """The byte for each 16-bit float."""
    with np.errstate(invalid="ignore"):
        depths = np.nan_to_num(np.arange(2**16, dtype="<u2").view("<f2").astype(np.float32), nan=65_000)
    levels: NDArray[np.uint8] = np.rint(np.log2(depths.clip(1, 2**16)) * LEVELS_IN_OCTAVE).clip(0, 255).astype(np.uint8)
    return levels
