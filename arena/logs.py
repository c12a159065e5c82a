"""The logs in a scratch folder: keeps them from filling the disk, and quotes an engine's in its fault."""

import os
from contextlib import suppress
from pathlib import Path

from arena.errors import EngineFault

MOST_BYTES, KEPT_BYTES = 4 * 2**20, 64 * 2**10
MOST_IN_A_FOLDER = 600
"""Ray keeps three files for every actor that a node has ever had."""
SUFFIXES = (".log", ".out", ".err")
NOT_LOGS = ("inputs", "samples")
QUOTED_BYTES = 600


def engine_fault(what: str, folder: Path) -> EngineFault:
    log = folder / "engine.log"
    said = log.read_bytes()[-QUOTED_BYTES:].decode(errors="replace").strip() if log.exists() else ""
    return EngineFault(what + (f"; its last words: {said}" if said else ""))


def cap_logs(folder: Path) -> None:
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders).difference(NOT_LOGS)
        with suppress(OSError):  # the folders of matches come and go
            logs = {Path(parent, name): Path(parent, name).lstat() for name in names if name.endswith(SUFFIXES)}
            for age, log in enumerate(sorted(logs, key=lambda log: -logs[log].st_mtime)):
                if age >= MOST_IN_A_FOLDER:
                    log.unlink()
                elif logs[log].st_blocks * 512 > MOST_BYTES:
                    _keep_end(log)


def _keep_end(log: Path) -> None:
    """A writer that does not append carries on where it was, and leaves a hole that takes no space."""
    with log.open("r+b") as file:
        file.seek(-KEPT_BYTES, os.SEEK_END)
        end = file.read(KEPT_BYTES)
        file.truncate(0)
        file.seek(0)
        file.write(end)
