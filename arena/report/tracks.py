"""Turns a match's drawings and looks into what the browser animates: tracks of pieces, and sight lines."""

import math
from typing import Any

import numpy as np
from msgspec import Struct

from arena.blackbox.records import Look
from arena.games.display import Display, Drawing, Piece
from eye.gate import sight

MOST_FRAMES = 12_000
MOST_SIGHT_LINES = 50_000
STEPS_IN_RADIUS = 40
"""Places are kept to this share of a piece's radius."""


class _Track(Struct):
    """One piece through frames in a row. It ends when the piece leaves, dies or changes its name."""

    piece: Piece
    start: int
    poses: list[float]


class Tracks:
    """A long match is thinned to `MOST_FRAMES`."""

    def __init__(self, display: Display) -> None:
        self._display, self._least_gap = display, math.ceil(display.plan.ticks / MOST_FRAMES)
        self.ticks: list[int] = []
        self._tracks: list[_Track] = []
        self._open: dict[object, _Track] = {}
        self._boards: list[tuple[int, str]] = []
        self._statuses: list[tuple[int, str]] = []

    def add(self, tick: int, drawing: Drawing | None) -> bool:
        """Whether the frame was kept."""
        if self.ticks and tick - self.ticks[-1] < self._least_gap and tick < self._display.plan.ticks:
            return False
        self.ticks.append(tick)
        if drawing is None:
            self.cut()
            return True
        for changes, now in ((self._boards, drawing.board), (self._statuses, drawing.status)):
            if not changes or changes[-1][1] != now:
                changes.append((tick, now))
        before, self._open = self._open, {}
        for piece in drawing.pieces:
            key = piece.id, piece.role, piece.alive, piece.name, drawing.board
            if (track := before.pop(key, None)) is None:
                self._tracks.append(track := _Track(piece, len(self.ticks) - 1, []))
            track.poses += piece.x, piece.y, piece.heading or 0.0
            self._open[key] = track
        return True

    def cut(self) -> None:
        """Nothing glides from the last frame to the next."""
        self._open = {}

    def packed(self) -> dict[str, Any]:
        """Each series is given as its first value and then its steps, which compress well."""
        step = self._display.piece_radius / STEPS_IN_RADIUS
        scale = np.array([1 / step, 1 / step, 180 / math.pi])
        tracks = []
        for track in self._tracks:
            poses = np.rint(np.nan_to_num(np.array(track.poses).reshape(-1, 3), posinf=0, neginf=0) * scale)
            poses[1:] -= poses[:-1].copy()
            tracks.append((track.piece, track.start, *poses.T.astype(np.int64).tolist()))
        boards = {name: self._display.board(name) for name in dict.fromkeys(name for _, name in self._boards)}
        return {
            "ticks": np.diff(self.ticks, prepend=0).astype(np.int64).tolist(),
            "step": step,
            "tracks": tracks,
            "boards": list(boards.items()),
            "onBoard": self._boards,
            "statuses": self._statuses,
        }


class SightLine(Struct, array_like=True):
    """The same answer on one target from tick `start` up to `end`. It is `wrong` if the gate counts it an error."""

    seat: int
    target: int
    start: int
    end: int
    answer: str
    wrong: bool


class SightLines:
    def __init__(self, look_every: int) -> None:
        self.lines: list[SightLine] = []
        self._look_every = look_every
        self._latest: dict[tuple[int, int], SightLine] = {}

    def add(self, look: Look) -> None:
        for graded in look.graded:
            answer, truth, key = graded.verdict.answer, sight(graded.visible, graded.glow), (look.seat, graded.claim.id)
            wrong = truth == "hidden" if answer == "seen" else truth == "visible" and not graded.claim.flags
            line = self._latest.get(key)
            if line and line.end == look.tick and line.answer == answer and line.wrong == wrong:
                line.end += self._look_every
            elif len(self.lines) < MOST_SIGHT_LINES:
                self._latest[key] = SightLine(*key, look.tick, look.tick + self._look_every, answer, wrong)
                self.lines.append(self._latest[key])
