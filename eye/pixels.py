"""Pictures as users hold them, turned into red, green and blue bytes."""

from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eye.claims import Rect
from eye.errors import EyeError
from eye.samples import MAX_SIDE, Pixels

T = TypeVar("T", bound=np.generic)
Picture = Path | str | Image.Image | Pixels


def to_pixels(picture: Picture) -> Pixels:
    """Palette, grey and 16-bit pictures are converted. Alpha is dropped, as a screen drops it."""
    if isinstance(picture, Image.Image):
        return _from_image(picture)
    if isinstance(picture, np.ndarray):
        if picture.dtype != np.uint8 or picture.ndim < 2 or picture.shape[2:] not in ((), (3,), (4,)):
            raise EyeError(f"a picture must be uint8 grey, RGB or RGBA, not {picture.dtype} of shape {picture.shape}")
        return _from_image(Image.fromarray(picture))
    try:
        with Image.open(picture) as image:
            if max(image.size) > MAX_SIDE:
                raise ValueError(f"{image.width}x{image.height} is over the limit of {MAX_SIDE} pixels a side")
            return _from_image(image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise EyeError(f"{picture}: cannot read the picture: {getattr(error, 'strerror', None) or error}") from error


def _from_image(image: Image.Image) -> Pixels:
    if image.mode.startswith("I;16"):
        # Pillow would clip these to 255 and not scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode == "P":
        image = image.convert("RGBA")
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def overlap(one: Rect, other: Rect) -> Rect | None:
    shared = Rect(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
    return shared if shared.width > 0 and shared.height > 0 else None


def within(part: Rect, whole: Rect) -> tuple[slice, slice]:
    """Where `part` lies in an array that covers `whole`."""
    return slice(part.top - whole.top, part.bottom - whole.top), slice(part.left - whole.left, part.right - whole.left)


def cut(pixels: NDArray[T], held: Rect, wanted: Rect) -> NDArray[T]:
    """A copy of the `wanted` part of the screen, black where `pixels`, which cover `held`, do not reach."""
    result = np.zeros((wanted.height, wanted.width, *pixels.shape[2:]), pixels.dtype)
    if shared := overlap(held, wanted):
        result[within(shared, wanted)] = pixels[within(shared, held)]
    return result
