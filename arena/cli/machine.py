"""The commands that get a machine ready."""

from typing import Annotated

import typer

from arena.cli import options as o
from arena.games import DEFAULT_GAME, find_game, registry


def setup(
    game: Annotated[str, typer.Argument(help="The game to set up.")] = DEFAULT_GAME,
    quiet: Annotated[bool, typer.Option("--quiet", help="Say nothing unless something is installed.")] = False,
) -> None:
    """Install a game's system packages, and build its bridge."""
    from arena.games import readiness

    chosen = find_game(game.lower())
    readiness.set_up(chosen)
    readiness.require(chosen)
    if not quiet:
        print(f"{chosen.name} is ready.")


def doctor(game: o.Game = None) -> None:
    """Say what this machine lacks, and the command that mends it. Plays a moment of each game that it can."""
    from arena.api.doctor import examine

    findings = {}
    for name in [game.lower()] if game else registry():
        told: list[str] = []
        findings[name] = problems = examine(name, told.append)
        print(f"{name}: {'not ready' if problems else 'ready'}", *told, sep="\n  ")
        for problem in problems:
            print(f"  {problem.what}\n    to mend it: {problem.mend}")
    if findings[game.lower() if game else DEFAULT_GAME]:
        raise typer.Exit(2)
