"""Reading and writing this package's JSON files."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec

from eye.errors import EyeError

T = TypeVar("T")


def read_json(path: Path, shape: type[T], what: str) -> T:
    """The file as a `shape`. `what` names it in errors, as in "an eye". Some languages write 640 as 640.0."""
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=shape, strict=False)
    except OSError as error:
        raise EyeError(f"{path}: cannot read {what}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise EyeError(f"{path}: not {what}: it is not UTF-8 text") from error
    except (msgspec.DecodeError, RecursionError) as error:
        raise EyeError(f"{path}: not {what}: {error}") from error


def write_whole(path: Path, content: bytes) -> None:
    """Write so that a reader finds the old file or the whole new one."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
