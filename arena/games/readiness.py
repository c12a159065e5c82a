"""Makes sure that a game can run on this machine."""

import os
import sys

from arena.errors import BadInput
from arena.games.interface import Game
from arena.games.packages import install, missing_packages

SET_UP = "ARENA_SET_UP"
"""`deploy/run` sets this, so that whichever game a command turns out to need is installed."""


def set_up(game: Game) -> None:
    if game.problems() and (missing := missing_packages(game.packages)):
        print(f"Installing the system packages {' '.join(missing)}", file=sys.stderr)
        install(missing, [game.services[package] for package in missing if package in game.services])


def require(game: Game) -> dict[str, str]:
    """Returns the game's builds. Raises BadInput, naming what is missing and how to mend it."""
    if os.environ.get(SET_UP):
        set_up(game)
    if problems := game.problems():
        raise BadInput("\n".join(f"{problem.what}: run `{problem.mend}`" for problem in problems))
    return game.prepare()
