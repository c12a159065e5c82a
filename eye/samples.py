"""The standard sample: a PNG, and a JSON file of the same name that says what a teacher found in it."""

import io
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import asdict
from numpy.typing import NDArray
from PIL import Image

from eye.claims import Box, Camera, Claim, Glow, Rect
from eye.files import write_whole
from eye.gate import Sight, sight
from eye.windows import project, window_round

MAX_SIDE = 8192
MAX_OBJECTS = 1000

Pixels = NDArray[np.uint8]
"""Rows, columns, and red, green and blue."""

Share = Annotated[float, Meta(ge=0, le=1)]
Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Name = Annotated[str, Meta(min_length=1, max_length=200)]


class Silhouette(Struct, frozen=True, forbid_unknown_fields=True):
    """The pixels of `rect` that show an object, row by row: `runs` counts those outside it, inside it, outside..."""

    rect: Rect
    runs: list[Annotated[int, Meta(ge=0)]]

    def mask(self) -> NDArray[np.bool_]:
        inside = np.arange(len(self.runs)) % 2 == 1
        return np.repeat(inside, self.runs).reshape(self.rect.height, self.rect.width)


class Labelled(Struct, frozen=True):
    """A claim and the truth of it: its box, the share that depth shows, and the share under a glow."""

    claim: Claim
    box: Box
    visible: float
    glow: float = 0.0
    silhouette: Silhouette | None = None

    @property
    def sight(self) -> Sight:
        return sight(self.visible, self.glow)

    def on_screen(self, camera: Camera) -> bool:
        """A claim that is not would pass for an easy hidden one, and dilute the false rate."""
        return project(camera, self.claim) is not None and window_round(camera, self.box) is not None


class Sample(Struct, frozen=True):
    """`rect` is the part of the screen that the PNG holds. Samples of one `group`, such as a map, share a fold."""

    camera: Camera
    rect: Rect
    group: str
    teacher: str
    objects: list[Labelled]
    glows: list[Glow]


class CameraEntry(Struct, forbid_unknown_fields=True):
    width: Side
    height: Side
    fov: Annotated[float, Meta(ge=1, lt=180)]


class ClaimEntry(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    id: int | None = None
    kind: Name
    distance: Annotated[float, Meta(gt=0)]
    bearing: Annotated[float, Meta(ge=-180, le=180)]
    elevation: Annotated[float, Meta(ge=-90, le=90)] = 0.0
    flags: tuple[Name, ...] = ()


class ObjectEntry(ClaimEntry, kw_only=True):
    box: Box
    visible: Share
    glow: Share = 0.0
    silhouette: Silhouette | None = None


class GlowEntry(Struct, forbid_unknown_fields=True):
    kind: Name
    distance: Annotated[float, Meta(ge=0)]
    x: float
    y: float
    radius: Annotated[float, Meta(ge=0)]


class SampleFile(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A sample as it stands on disk, with named keys."""

    sample_format: Annotated[int, Meta(ge=1, le=1)]
    teacher: Name
    camera: CameraEntry
    group: str = ""
    rect: Rect | None = None
    objects: Annotated[list[ObjectEntry], Meta(max_length=MAX_OBJECTS)]
    glows: Annotated[list[GlowEntry], Meta(max_length=MAX_OBJECTS)] = []


def encode_silhouette(mask: NDArray[np.bool_], rect: Rect) -> Silhouette:
    """`mask` covers `rect` of the screen, and is true where the picture shows the object."""
    flat = mask.reshape(rect.height * rect.width).astype(bool)
    changes = np.flatnonzero(np.diff(flat, prepend=False))
    return Silhouette(Rect(*map(int, rect)), np.diff(changes, prepend=0, append=flat.size).tolist())


def write_sample(folder: Path, name: str, sample: Sample, pixels: Pixels) -> None:
    """Write NAME.png, then NAME.json, each whole or not at all. `pixels` covers `sample.rect`."""
    picture = io.BytesIO()
    Image.fromarray(pixels).save(picture, "PNG", compress_level=1)
    file = SampleFile(
        sample_format=1,
        teacher=sample.teacher,
        camera=CameraEntry(**asdict(sample.camera)),
        group=sample.group,
        rect=sample.rect,
        objects=[
            ObjectEntry(**asdict(one.claim), box=one.box, visible=one.visible, glow=one.glow, silhouette=one.silhouette)
            for one in sample.objects
        ],
        glows=[GlowEntry(**asdict(glow)) for glow in sample.glows],
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / f"{name}.png", picture.getvalue())
    write_whole(folder / f"{name}.json", msgspec.json.encode(file, enc_hook=lambda number: number.item()))
