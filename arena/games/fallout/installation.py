"""The user's installation, which is only ever read, and the private copy of it that an engine runs in."""

import configparser
import hashlib
import shutil
import struct
from pathlib import Path, PureWindowsPath

from arena.errors import BadInput

ARCHIVES = {"master_dat": "master.dat", "critter_dat": "critter.dat"}
SAVE_FILE = "SAVE.DAT"
SIGNATURE = b"FALLOUT SAVE FILE\0"
HEADER = struct.Struct(">24x2h")
HEADER_BYTES = 30_051
MOST_CONFIG_BYTES = 2**20
SCREEN = "[MAIN]\nSCR_WIDTH=640\nSCR_HEIGHT=480\nWINDOWED=1\n"


def entries(folder: Path) -> dict[str, Path]:
    """By name in lower case, as the engine looks for them."""
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if (twin := found.setdefault(path.name.lower(), path)) != path:
            raise BadInput(f"{folder} holds both {twin.name} and {path.name}, which the game cannot tell apart")
    return found


def find(folder: Path, name: str) -> Path | None:
    """`name` is a path as the game's own files write them: in any letter case, and with either slash."""
    path: Path | None = Path("/") if name.startswith("/") else folder
    for part in PureWindowsPath(name.lstrip("/")).parts:
        path = path and (path.parent if part == ".." else entries(path).get(part.lower()))
    return path


def slot_name(slot: int) -> str:
    return f"SLOT{slot:02}"


def flaw_of_save(slot: Path) -> str | None:
    if not (file := find(slot, SAVE_FILE)):
        return "is empty"
    with file.open("rb") as stream:
        header = stream.read(HEADER_BYTES)
    if not header.startswith(SIGNATURE):
        return f"has a {SAVE_FILE} that is not a Fallout save"
    if len(header) < HEADER_BYTES:
        return f"has a {SAVE_FILE} that is cut short"
    major, minor = HEADER.unpack_from(header)
    return None if (major, minor) == (1, 1) else f"was saved by version {major}.{minor}, not by Fallout 1.1"


class Installation:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise BadInput(f"{folder} is not a folder")
        self._folder, self._config = folder, _read_config(find(folder, "fallout.cfg"))
        self._archives = {name: self._named(key, name) for key, name in ARCHIVES.items()}
        self._data, self._critter_data = self._named("master_patches", "data"), self._named("critter_patches", "data")

    def starting_save(self, slot: int) -> Path:
        folder = find(self._data, f"SAVEGAME/{slot_name(slot)}")
        if flaw := flaw_of_save(folder) if folder else "is empty":
            raise BadInput(f"slot {slot} of {self._folder} {flaw}; save a game there, or name another slot")
        assert folder
        return folder

    def fingerprint(self, slot: int) -> str:
        digest = hashlib.sha256()
        for name, file in entries(self.starting_save(slot)).items():
            digest.update(name.encode(errors="replace") + (file.read_bytes() if file.is_file() else b""))
        return digest.hexdigest()[:16]

    def stage(self, game: Path) -> None:
        """Fill a new folder with all but the saves. Nothing that the engine writes is linked."""
        game.mkdir()
        for name, archive in self._archives.items():
            (game / name).symlink_to(archive.resolve())
        copy_tree(self._data, game / "data")
        critters = "data" if self._critter_data == self._data else "critters"
        if critters != "data":
            copy_tree(self._critter_data, game / critters)
        self._config.read_dict(
            {
                "system": {**ARCHIVES, "master_patches": "data", "critter_patches": critters},
                "sound": {"music": 0, "speech": 0, "music_path1": "data\\music\\", "music_path2": "data\\music\\"},
            }
        )
        with (game / "fallout.cfg").open("w", encoding="utf-8", errors="surrogateescape") as stream:
            self._config.write(stream, space_around_delimiters=False)
        (game / "f1_res.ini").write_text(SCREEN)

    def _named(self, key: str, usual: str) -> Path:
        """A config that came from another machine names paths that are not here, so the usual place is tried too."""
        named = self._config.get("system", key, fallback="")
        if not (path := (find(self._folder, named) if named else None) or find(self._folder, usual)):
            raise BadInput(f"{self._folder} has no {usual}, so it is not an installation of Fallout")
        return path


def copy_tree(source: Path, target: Path, within: str = "") -> None:
    """As real, writable files and folders, since the engine does not look behind a link to a folder."""
    target.mkdir()
    for name, path in entries(source).items():
        place = f"{within}/{name}"
        is_live_state = within == "/maps" and (name.endswith(".sav") or name.startswith("automap."))
        if is_live_state or place in ("/savegame", "/sound/music"):
            continue
        if path.is_symlink() and source.resolve().is_relative_to(path.resolve()):
            raise BadInput(f"{path} is a link to a folder that holds it")
        if path.is_dir():
            copy_tree(path, target / path.name, place)
        elif path.is_file():
            shutil.copyfile(path, target / path.name)


def _read_config(file: Path | None) -> configparser.ConfigParser:
    config = configparser.ConfigParser(strict=False, interpolation=None, delimiters=("=",))
    if file and file.stat().st_size > MOST_CONFIG_BYTES:
        raise BadInput(f"{file} is over {MOST_CONFIG_BYTES // 2**20} MB")
    text = file.read_text("utf-8-sig", errors="surrogateescape") if file else ""
    if "\0" in text:
        raise BadInput(f"{file} is not plain text, which the game needs: save it as UTF-8")
    # As the engine reads it: `;` starts a comment anywhere, names have no case, and stray lines mean nothing.
    lines = (line.partition(";")[0].strip() for line in text.splitlines())
    kept = (line.lower() if line[:1] == "[" else line for line in lines if line[:1] == "[" or line.find("=") > 0)
    try:
        config.read_file(["[unknown]", *kept], str(file))
    except configparser.Error as error:
        raise BadInput(f"{file} cannot be read: {error}") from None
    return config
