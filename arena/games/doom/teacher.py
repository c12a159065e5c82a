"""Labels things by screen geometry: the engine's labels buffer and its depth buffer, and never the map's ray.

A pixel of a thing's box is covered if it is not the thing's own and the depth buffer holds something nearer there.
Depth is coarse, so a sprite is also no more visible than its own pixels show. A door's own pixels are those of no
sprite that lie at its depth.
"""

import msgspec
import numpy as np

from arena.errors import EngineFault
from arena.games.doom.constants import DEPTH_STEP
from arena.games.doom.view import Subject, Truth
from arena.games.interface import Label
from eye.samples import encode_silhouette

SLACK, SLACK_SHARE = 12.0, 0.04
"""Doubt in a depth that is read from the buffer: so many map units, and this share of it."""
LEANEST = 0.7
"""Seen from the side, a sprite fills about this share of its usual area."""
OFF_SCREEN = Label(None, 0.0, 0.0)

_read_truth = msgspec.msgpack.Decoder(Truth).decode


class ScreenTeacher:
    version = "doom-screen-1"

    def label(self, truth: bytes, silhouettes: bool) -> list[Label]:
        scene = _read_truth(truth)
        if scene.flat:
            raise EngineFault("the depth buffer is flat")
        return [_label(subject, silhouettes) if subject else OFF_SCREEN for subject in scene.subjects]


def _label(subject: Subject, silhouettes: bool) -> Label:
    if subject.values == []:
        return Label(subject.box, 0.0, 0.0)
    rect, (left, top, right, bottom) = subject.rect, subject.box
    labels = np.frombuffer(subject.labels, np.uint8).reshape(rect.height, rect.width)
    drawn = (np.frombuffer(subject.depth, np.uint8).reshape(labels.shape) + 0.5) * DEPTH_STEP
    columns, rows = np.arange(rect.left, rect.right + 1.0), np.arange(rect.top, rect.bottom + 1.0)
    depth = 1 / np.interp(columns[1:] - 0.5, (left, right), (1 / subject.left_depth, 1 / subject.right_depth))
    slack = SLACK + SLACK_SHARE * depth
    if subject.values is None:
        own = uncovered = (labels == 0) & (abs(drawn - depth) <= slack)
        most = 1.0
    else:
        own = np.logical_or.reduce([labels == value for value in subject.values])
        uncovered = own | (drawn >= depth - slack)
        most = min(int(np.count_nonzero(own)) / (LEANEST * subject.area), 1.0)
    covers = np.diff(rows.clip(top, bottom)) @ uncovered @ np.diff(columns.clip(left, right))
    visible = min(float(covers) / ((right - left) * (bottom - top)), most)
    return Label(subject.box, round(visible, 4), 0.0, encode_silhouette(own, rect) if silhouettes else None)
