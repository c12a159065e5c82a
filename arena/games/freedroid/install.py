"""Finds the engine on this machine, makes sure that it is the build that we know, and builds its bridge."""

import hashlib
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.games.bridge.build import build_bridge
from arena.games.freedroid.layout import SYMBOL_SIZES
from arena.games.interface import Problem
from arena.games.packages import find_program, installed_versions

PACKAGES = ("freedroidrpg", "gcc", "libc6-dev", "binutils")
PROGRAM = "freedroidRPG"
VERSION = "1.0"
NATIVE = Path(__file__).with_name("native")
MEND = "arena setup freedroid"


class Symbol(NamedTuple):
    offset: int
    size: int


@cache
def symbols(program: str) -> dict[str, Symbol]:
    listing = subprocess.run(["nm", "-DS", "--defined-only", program], capture_output=True, text=True).stdout
    rows = (row for row in map(str.split, listing.splitlines()) if len(row) == 4)
    return {name: Symbol(int(offset, 16), int(size, 16)) for offset, size, _, name in rows}


@cache
def bridge() -> Path:
    return build_bridge(NATIVE / "loop.c", NATIVE / "guard.c")


def _difference(program: str) -> str | None:
    found = symbols(program)
    for name, size in SYMBOL_SIZES.items():
        if name not in found:
            return f"it does not export `{name}`"
        if found[name].size != size:
            return f"its `{name}` has {found[name].size:,} bytes, not {size:,}"
    return None if f"\0{VERSION}\0".encode() in Path(program).read_bytes() else "it has another version number"


def problems() -> list[Problem]:
    if missing := [name for name in (PROGRAM, "cc", "nm") if not find_program(name)]:
        return [Problem(f"{name} is not installed", MEND) for name in missing]
    program = str(find_program(PROGRAM))
    if difference := _difference(program):
        what = f"{program} is not the 64-bit FreedroidRPG {VERSION} of Debian or Ubuntu ({difference})"
        return [Problem(what, "apt-get install --reinstall freedroidrpg")]
    return []


def prepare() -> dict[str, str]:
    program = hashlib.sha256(Path(str(find_program(PROGRAM))).read_bytes()).hexdigest()[:16]
    return installed_versions(("freedroidrpg", "freedroidrpg-data")) | {PROGRAM: program, "bridge": bridge().stem}
