"""Finds the engine on this machine and builds its bridge."""

import ctypes.util
import hashlib
import shutil
from functools import cache
from pathlib import Path

from arena.errors import BadInput
from arena.games.bridge.build import build_bridge
from arena.games.interface import Problem
from arena.games.packages import find_program, installed_versions, missing_packages

PACKAGES = ("bzflag-client", "bzflag-server", "libegl1", "libegl-mesa0", "libgl1-mesa-dri", "gcc", "libc6-dev")
NATIVE = Path(__file__).with_name("native")
MEND = "arena setup bzflag"


def program(name: str) -> str:
    found = find_program(name)
    if found is None:
        raise BadInput(f"{name} is not installed: run `{MEND}`")
    return found


@cache
def server_bridge() -> Path:
    return build_bridge(NATIVE / "network.c", NATIVE / "server.c")


@cache
def client_bridge() -> Path:
    return build_bridge(NATIVE / "network.c", NATIVE / "client.c", NATIVE / "drawing.c")


def problems() -> list[Problem]:
    missing = [name for name in ("bzflag", "bzfs", "cc") if not find_program(name)]
    if shutil.which("dpkg-query"):
        missing += missing_packages(("libegl1", "libegl-mesa0", "libgl1-mesa-dri", "libc6-dev"))
    elif not ctypes.util.find_library("EGL"):
        missing.append("Mesa's libEGL")
    return [Problem(f"{name} is not installed", MEND) for name in missing]


def prepare() -> dict[str, str]:
    programs = {name: hashlib.sha256(Path(program(name)).read_bytes()).hexdigest()[:16] for name in ("bzflag", "bzfs")}
    bridges = {"server bridge": server_bridge().stem, "client bridge": client_bridge().stem}
    return installed_versions(("bzflag-client", "bzflag-server", "libgl1-mesa-dri")) | programs | bridges
