"""The save guard. Each forbidden slot is a plain file where the engine needs a folder, which stops even root."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.games.fallout.installation import SAVE_FILE, copy_tree, find, flaw_of_save, slot_name
from pilot.rpg import SCRATCH_SLOTS

SLOTS = range(1, 11)
LENT_SLOT = 1


class Slots:
    """The starting save is kept out of the engine's sight, and lent to it for as long as a load takes."""

    def __init__(self, starting_save: Path, kept: Path, game: Path) -> None:
        self._kept, self._folder = kept, game / "data" / "SAVEGAME"
        copy_tree(starting_save, kept)
        self._folder.mkdir()
        for slot in SLOTS:
            if slot not in SCRATCH_SLOTS:
                self._path(slot).touch(0o400)

    @contextmanager
    def lending_start(self) -> Iterator[int]:
        slot = self._path(LENT_SLOT)
        slot.unlink()
        copy_tree(self._kept, slot)
        try:
            yield LENT_SLOT
        finally:
            shutil.rmtree(slot)
            slot.touch(0o400)

    def written_at(self, slot: int) -> int | None:
        """None unless the slot holds a whole save."""
        file = find(self._path(slot), SAVE_FILE)
        return file.stat().st_mtime_ns if file and not flaw_of_save(self._path(slot)) else None

    def _path(self, slot: int) -> Path:
        return self._folder / slot_name(slot)
