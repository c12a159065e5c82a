"""Reads a WAD file's directory, and the lumps of its levels."""

import struct
from pathlib import Path

from arena.errors import BadInput

HEADER, ENTRY = struct.Struct("<4sII"), struct.Struct("<II8s")
MOST_BYTES = 512 * 2**20
FIRST_LUMPS = ("THINGS", "TEXTMAP")
LEVEL_LUMPS = ("LINEDEFS", "SIDEDEFS", "VERTEXES", "SEGS", "SSECTORS", "NODES", "SECTORS", "REJECT", "BLOCKMAP")


def lump_name(stored: bytes) -> str:
    return stored.partition(b"\0")[0].decode("latin-1").upper()


class Wad:
    """A `whole_game` (an IWAD) brings its own pictures and sounds; any other is played on top of one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            size = path.stat().st_size
            with path.open("rb") as file:
                magic, count, start = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size))
                if magic not in (b"IWAD", b"PWAD"):
                    hint = ": unpack the .wad inside it" if magic.startswith(b"PK") else ""
                    raise BadInput(f"{path}: not a WAD file{hint}")
                if size > MOST_BYTES:
                    raise BadInput(f"{path}: a WAD may hold at most {MOST_BYTES >> 20} MB")
                if start + count * ENTRY.size > size:
                    raise BadInput(f"{path}: the file is cut short")
                file.seek(start)
                entries = list(ENTRY.iter_unpack(file.read(count * ENTRY.size)))
        except OSError as error:
            raise BadInput(f"{path}: {error.strerror}") from None
        if any(length and offset + length > size for offset, length, _ in entries):
            raise BadInput(f"{path}: the file is cut short")
        self.whole_game = magic == b"IWAD"
        self._entries = [(lump_name(name), offset, length) for offset, length, name in entries]
        self.levels = {self._entries[at - 1][0]: at for at in range(1, count) if self._entries[at][0] in FIRST_LUMPS}

    def level_lumps(self, level: str) -> dict[str, bytes]:
        first, lumps = self.levels[level], dict[str, bytes]()
        with self.path.open("rb") as file:
            for name, offset, length in self._entries[first : first + len(LEVEL_LUMPS) + 2]:
                if lumps and name not in (*LEVEL_LUMPS, "BEHAVIOR"):
                    break
                file.seek(offset)
                lumps[name] = file.read(length)
        return lumps
