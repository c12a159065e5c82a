"""Save slots. The engine names a save's files after the hero, so he bears the slot's name while it saves or loads."""

import base64
from pathlib import Path

from arena.errors import EngineFault
from arena.games.freedroid import layout as at
from arena.games.freedroid.engine import Engine
from arena.games.freedroid.screens import Screens
from arena.plan import MatchPlan, derive_seed
from pilot.rpg import SCRATCH_SLOTS, START_SLOT

SUFFIXES = (".sav.gz", ".shp")
NEW_HERO = "Tux"
ROOT_IS_GAME = 1


def slot_name(slot: int) -> str:
    """native/guard.c knows those of the scratch slots."""
    return "start" if slot == START_SLOT else f"slot{slot:02}"


class Slots:
    def __init__(self, engine: Engine, screens: Screens, home: Path, plan: MatchPlan) -> None:
        self._engine, self._screens, self._plan = engine, screens, plan
        self._folder = home / ".freedroid_rpg"
        self._loads = 0
        self.hero_name = NEW_HERO

    def begin(self) -> None:
        """Fill the starting slot, from the user's save or with a new game, and stand in it."""
        engine, given = self._engine, self._plan.settings["save"]
        engine.set(at.INTEGER, engine.address("game_root_mode"), value=ROOT_IS_GAME)
        if given:
            self.hero_name = given["hero"]
            for suffix in SUFFIXES:
                self._file(START_SLOT, suffix).write_bytes(base64.b64decode(given[suffix]))
            self.load(START_SLOT)
        else:
            self._screens.call("prepare_start_of_new_game", engine.new_text("NewTuxStartGameSquare"), 1)
            self.save(SCRATCH_SLOTS[0])
            for suffix in SUFFIXES:
                self._file(SCRATCH_SLOTS[0], suffix).rename(self._file(START_SLOT, suffix))
        self._screens.enter_game()
        self._screens.take_messages()
        engine.page.saves = engine.page.failed_saves = engine.page.loads = 0

    def save(self, slot: int) -> None:
        self._rename_hero(slot_name(slot))
        self._screens.call("save_game")
        self._rename_hero(self.hero_name)

    def load(self, slot: int) -> None:
        self._loads += 1
        self._engine.reseed(derive_seed(self._plan.seed, "load", self._loads))
        self._rename_hero(slot_name(slot))
        if self._screens.state == "dead":
            self._screens.run()
        elif self._screens.call("load_game"):
            raise EngineFault(f"FreedroidRPG cannot load the save {slot_name(slot)!r}")
        self._rename_hero(self.hero_name)

    def _file(self, slot: int, suffix: str) -> Path:
        return self._folder / f"{slot_name(slot)}{suffix}"

    def _rename_hero(self, name: str) -> None:
        self._engine.set(at.HERO, self._engine.address("Me"), name=self._engine.new_text(name))
