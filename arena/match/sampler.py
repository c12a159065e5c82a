"""Keeps some of a match's labelled frames as samples for an eye to learn from."""

import math
from pathlib import Path

import numpy as np

from arena.games import find_game
from arena.games.interface import Label
from arena.match.messages import Looked
from arena.plan import MatchPlan
from eye.gate import sight
from eye.samples import Labelled, Sample, write_sample

PLAIN_SECONDS, HIDDEN_SECONDS = 1.0, 0.25


class Sampler:
    """For each seat: a frame a second, up to four with a hidden claim, and each one that the eye got wrong."""

    def __init__(self, plan: MatchPlan, folder: Path, teacher: str) -> None:
        self._game, self._folder, self._teacher, self._seed = find_game(plan.game), folder, teacher, plan.seed
        self._map = self._game.map_name(plan)
        self._kept_at: dict[int, int] = {}

    def offer(self, tick: int, seat: int, looked: Looked, labels: list[Label]) -> None:
        sights = [sight(label.visible, label.glow) for label in labels]
        seen = [verdict.answer == "seen" for verdict in looked.verdicts or []]
        mistaken = any(
            truth == ("hidden" if confirmed else "visible") and not claim.flags
            for truth, confirmed, claim in zip(sights, seen, looked.claims, strict=False)
        )
        waited = (tick - self._kept_at.get(seat, -math.inf)) / self._game.ticks_per_second
        if not mistaken and waited < (HIDDEN_SECONDS if "hidden" in sights else PLAIN_SECONDS):
            return
        self._kept_at[seat] = tick
        assert looked.patch
        rect = looked.patch.rect
        objects = [
            Labelled(claim, label.box, label.visible, label.glow, label.silhouette)
            for claim, label in zip(looked.claims, labels, strict=True)
            if label.box
        ]
        sample = Sample(self._game.camera, rect, self._map, self._teacher, objects, looked.glows)
        pixels = np.frombuffer(looked.patch.rgb, np.uint8).reshape(rect.height, rect.width, 3)
        write_sample(self._folder, f"{self._seed}-{tick:06}-{seat:02}", sample, pixels)
