"""Fills in the templates in `page`. The browser's code is joined into one script, so there is no build step."""

import base64
import gzip
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2

from arena.report.wording import clock

PAGE = Path(__file__).with_name("page")
SCRIPTS = ("dom", "source", "match", "board", "timeline", "curve", "evidence", "reasons", "replay", "overview", "main")
FORMAT = 1


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"clock": clock, "shown": format, "words": lambda name: name.replace("_", " ")}
    return environment


@cache
def charting_library() -> bytes:
    """plotly.js, gzipped, from the package that ships it. Importing that package would be slow."""
    found = find_spec("plotly")
    assert found and found.origin
    return gzip.compress((Path(found.origin).parent / "package_data" / "plotly.min.js").read_bytes(), 2, mtime=0)


def render_overview(figures: dict[str, Any], live: bool) -> str:
    return _templates().get_template("overview.html").render(figures, live=live)


def render_page(name: str, overview: str, blobs: Iterable[tuple[str, bytes]], live: bool) -> Iterator[str]:
    """A piece at a time, so that only one of the named `blobs` need be in memory."""
    script = '"use strict";\n' + "\n".join((PAGE / f"{part}.js").read_text(encoding="utf-8") for part in SCRIPTS)
    return (
        _templates()
        .get_template("page.html")
        .generate(
            name=name,
            format=FORMAT,
            live=live,
            overview=overview,
            style=(PAGE / "style.css").read_text(encoding="utf-8"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            blobs=((key, base64.b64encode(blob).decode()) for key, blob in blobs),
        )
    )
