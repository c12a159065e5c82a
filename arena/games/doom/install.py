"""Finds the engine and the game data, which both come in ViZDoom's wheel."""

import hashlib
import importlib.util
from functools import cache
from importlib.metadata import version
from pathlib import Path

from arena.errors import BadInput
from arena.games.interface import Problem

MISSING = Problem("ViZDoom is not installed", "pip install vizdoom")


def folder() -> Path:
    found = importlib.util.find_spec("vizdoom")
    if not (found and found.origin):
        raise BadInput(f"{MISSING.what}: run `{MISSING.mend}`")
    return Path(found.origin).parent


def problems() -> list[Problem]:
    return [] if importlib.util.find_spec("vizdoom") else [MISSING]


def fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def builds() -> dict[str, str]:
    return {"vizdoom": version("vizdoom"), "engine": fingerprint(folder() / "vizdoom")}
