"""Writes a file so that a reader finds the old one or the whole new one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import BadInput


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """An empty file that replaces `path` if all goes well. A device or a pipe is written to as it is."""
    if path.is_dir():
        raise BadInput(f"{path} is a folder: name a file")
    if path.exists() and not path.is_file():
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{os.getpid()}-{target.name[-100:]}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
