"""Writes a seat's view as a video, a frame at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from arena.blackbox.records import Header
from arena.drafts import draft_of
from arena.errors import BadInput
from arena.games import find_game
from arena.replay.script import ByTick
from eye.claims import Verdict
from pilot.picture import Picture

CODECS = {
    "mp4": ("libx264", {"crf": "20", "preset": "veryfast"}),
    "webm": ("libvpx-vp9", {"crf": "28", "deadline": "realtime", "cpu-used": "8"}),
}


@contextmanager
def filming(path: Path, header: Header, boxes: ByTick) -> Iterator[Callable[[int, Picture], None]]:
    """Gives a seat's `film`. The video runs in game time, with the eye's box drawn for each verdict in `boxes`."""
    kind = path.suffix[1:].lower()
    if kind not in CODECS:
        raise BadInput(f"video: {path.name!r} must end in {' or '.join(f'.{kind}' for kind in CODECS)}")
    try:
        import av
    except ImportError:
        raise BadInput("video: it needs the package av: install the extra witness-arena[video]") from None
    (codec, options), camera, every = CODECS[kind], find_game(header.plan.game).camera, header.plan.look_every
    with draft_of(path) as draft, draft.open("wb") as file, av.open(file, "w", kind) as container:
        stream: Any = container.add_stream(codec, Fraction(header.ticks_per_second, every), options)
        stream.width, stream.height, stream.pix_fmt = camera.width // 2 * 2, camera.height // 2 * 2, "yuv420p"

        def film(tick: int, picture: Picture) -> None:
            image = Image.frombytes("RGB", (picture.width, picture.height), picture.rgb)
            _outline(image, boxes.get(tick, []))
            frame = av.VideoFrame.from_image(image)  # type: ignore[no-untyped-call]
            frame.pts = tick // every
            container.mux(stream.encode(frame))

        yield film
        container.mux(stream.encode())


def _outline(image: Image.Image, verdicts: list[Verdict]) -> None:
    for verdict in verdicts:
        if verdict.box:
            from eye.pictures import COLOURS

            left, top, right, bottom = verdict.box
            corners = min(left, right) - 2, min(top, bottom) - 2, max(left, right) + 1, max(top, bottom) + 1
            ImageDraw.Draw(image).rectangle(corners, outline=COLOURS[verdict.answer])
