"""One ViZDoom engine in a private folder. It moves only when it is told to."""

import contextlib
import os
import shlex
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
import vizdoom
from vizdoom import Button, GameVariable

from arena.games.doom import install
from arena.games.doom.launcher import shared_files
from arena.games.doom.stage import Stage
from arena.logs import engine_fault
from pilot.shooter.types import SLOTS

BUTTONS = (
    Button.MOVE_FORWARD_BACKWARD_DELTA,
    Button.MOVE_LEFT_RIGHT_DELTA,
    Button.TURN_LEFT_RIGHT_DELTA,
    Button.ATTACK,
    Button.USE,
    *(getattr(Button, f"SELECT_WEAPON{slot}") for slot in SLOTS),
)
VARIABLES = {
    name: getattr(GameVariable, name)
    for name in (
        *("POSITION_X", "POSITION_Y", "POSITION_Z", "CAMERA_POSITION_Z", "ANGLE", "VELOCITY_X", "VELOCITY_Y"),
        *("DEAD", "HEALTH", "ARMOR", "SELECTED_WEAPON", "ATTACK_READY", "DAMAGECOUNT", "DAMAGE_TAKEN"),
        *(f"{what}{slot}" for what in ("WEAPON", "AMMO") for slot in SLOTS),
    )
}
DEATHMATCH = "-host 1 -deathmatch +sv_forcerespawn 1 +sv_noexit 1 +sv_spawnfarthest 1 +sv_itemrespawn 1"

_FAULTS = (
    vizdoom.ViZDoomErrorException,
    vizdoom.ViZDoomUnexpectedExitException,
    vizdoom.ViZDoomIsNotRunningException,
    vizdoom.FileDoesNotExistException,
    vizdoom.MessageQueueException,
    vizdoom.SharedMemoryException,
)


def configure(stage: Stage, folder: Path) -> vizdoom.DoomGame:
    """A game that is ready for `init`. It takes `BUTTONS`."""
    game = vizdoom.DoomGame()
    game.set_vizdoom_path(str(_write_launcher(folder)))
    # The engine's command line cannot hold every name that a user's file may have.
    (folder / "game.wad").symlink_to(stage.game_wad)
    game.set_doom_game_path(str(folder / "game.wad"))
    if stage.level_wad != stage.game_wad:
        (folder / "levels.wad").symlink_to(stage.level_wad)
        game.set_doom_scenario_path(str(folder / "levels.wad"))
    (folder / "bots.cfg").symlink_to(install.folder() / "bots.cfg")
    game.set_doom_map(stage.level)
    game.set_doom_skill(stage.skill)
    game.set_seed(stage.seed)
    game.add_game_args(DEATHMATCH * stage.deathmatch + " -nomonsters" * (not stage.monsters))
    game.add_game_args("+cl_showsecretmessage 0")
    game.set_window_visible(False)
    game.set_console_enabled(True)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_320X240)
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    for part in ("hud", "weapon", "crosshair", "messages", "screen_flashes", "particles"):
        getattr(game, f"set_render_{part}")(False)
    for part in ("depth_buffer", "labels_buffer", "objects_info", "sectors_info"):
        getattr(game, f"set_{part}_enabled")(True)
    game.set_kill_reward(1.0)  # the KILLCOUNT variable holds every dead monster, whoever killed it, and no player
    game.set_available_buttons(list(BUTTONS))
    return game


def _write_launcher(folder: Path) -> Path:
    python = [sys.executable, "-P", "-m", "arena.games.doom.launcher"]
    command = shlex.join([*python, str(folder), str(os.getpid()), str(install.folder() / "vizdoom")])
    script = folder / "launch"
    script.write_text(f'#!/bin/sh\necho $$ > {shlex.quote(str(folder / "pid"))}\nexec {command} "$@"\n')
    script.chmod(0o700)
    return script


class Engine:
    """An engine that takes over `patience` seconds to answer is killed, and the call raises EngineFault."""

    def __init__(self, stage: Stage, folder: Path, patience: float) -> None:
        self._folder, self._patience = folder, patience
        self._game = configure(stage, folder)
        self._asked_at: float | None = None
        self._overdue, self._closed = False, threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()
        with self._asking():
            self._game.init()
            # Both sides hold them open now, so they need no names, and the kernel frees them however we end.
            for name in shared_files(self._game.get_instance_id()):
                Path(name).unlink()
            for _ in range(stage.bots):
                self._game.send_game_command("addbot")

    def play(self, buttons: Sequence[float], tics: int) -> int:
        """Returns the player's kills in that time."""
        with self._asking():
            return max(round(self._game.make_action(buttons, tics)), 0)

    def state(self) -> vizdoom.GameState | None:
        """None once the level has ended, by its exit or by the death of a lone player."""
        state: vizdoom.GameState | None = self._game.get_state()
        return state

    def variables(self) -> dict[str, float]:
        read = self._game.get_game_variable
        return {name: read(variable) for name, variable in VARIABLES.items()}

    def restart(self) -> None:
        with self._asking():
            self._game.new_episode()

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._kill()
            self._game.close()

    @contextlib.contextmanager
    def _asking(self) -> Iterator[None]:
        self._asked_at = time.monotonic()
        try:
            yield
        except _FAULTS as error:
            self._closed.set()
            what = f"did not answer in {self._patience:g} s" if self._overdue else f"failed: {error}"
            raise engine_fault(f"the Doom engine {what}", self._folder) from None
        finally:
            self._asked_at = None

    def _watch(self) -> None:
        while not self._closed.wait(min(self._patience / 4, 1.0)):
            if (asked_at := self._asked_at) is not None and time.monotonic() - asked_at > self._patience:
                self._overdue = True
                self._kill()

    def _kill(self) -> None:
        with contextlib.suppress(psutil.Error, OSError, ValueError):
            engine = psutil.Process(int((self._folder / "pid").read_text()))
            if engine.ppid() == os.getpid():
                engine.kill()
