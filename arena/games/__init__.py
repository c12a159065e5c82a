"""The registry of games. Other packages add theirs under the entry point group `witness_arena.games`."""

import pkgutil
from functools import cache
from typing import TYPE_CHECKING

from arena.errors import BadInput

if TYPE_CHECKING:
    from arena.games.interface import Game

BUILT_IN = {
    "bzflag": "arena.games.bzflag.game:BZFlag",
    "doom": "arena.games.doom.game:Doom",
    "fallout": "arena.games.fallout.game:Fallout",
    "freedroid": "arena.games.freedroid.game:Freedroid",
}
DEFAULT_GAME = "bzflag"


def registry() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in entry_points(group="witness_arena.games")} | BUILT_IN


@cache
def find_game(name: str) -> "Game":
    where = BUILT_IN.get(name) or registry().get(name)
    if where is None:
        raise BadInput(f"game: there is no game {name!r}; choose from {', '.join(sorted(registry()))}")
    game: Game = pkgutil.resolve_name(where)()
    return game
