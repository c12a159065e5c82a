"""The command that tests a game's adapter."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from arena.cli import options as o
from arena.cli.runs import spec_fields


def check_game(
    context: typer.Context,
    game: Annotated[str, typer.Argument(help="The game whose adapter to test.")],
    seconds: Annotated[str | None, o.text("Game seconds in each of its matches (default 5).", "S")] = None,
    settings: o.Set = None,
) -> None:
    """Test that a game's adapter keeps the rules of the game interface. Exits 1 if it does not."""
    from arena.conformance import CHECKS, Nonconforming, Trial

    failed = False
    with TemporaryDirectory(prefix="arena-") as folder:
        trial = Trial(folder=Path(folder), **{**spec_fields(context.params), "game": game.lower()})
        for check in CHECKS:
            try:
                check(trial)
            except Nonconforming as failure:
                failed = True
                print(f"FAILED {check.__name__}: {failure}")
            else:
                print(f"passed {check.__name__}: {check.__doc__}")
    raise typer.Exit(int(failed))
