"""`arena book`: compile and audit what a role-playing pilot reads."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Json, text
from arena.errors import BadInput

if TYPE_CHECKING:
    from pilot.rpg.books import Book

app = typer.Typer(help="Compile and audit the books of a role-playing pilot.", no_args_is_help=True)

GAME = "freedroid"
BOOKS_HELP = "PDF, Markdown, text or compiled files, or the game's own `manual` or `walkthrough`."
Books = Annotated[list[str], typer.Argument(metavar="BOOK...", help=BOOKS_HELP, show_default=False)]
Game = Annotated[str, text(f"The game whose own books are meant (default {GAME}).", "NAME")]


def _find(names: list[str], game_name: str) -> "list[Book]":
    from arena.games import find_game
    from arena.games.rpg.files import find_books
    from arena.games.rpg.game import RolePlaying

    if not isinstance(game := find_game(game_name), RolePlaying):
        raise BadInput(f"game: {game.name} is not a role-playing game, and has no books")
    return find_books(game.books(), names, Path())


@app.command(name="compile")
def compile_books(
    names: Books,
    out: Annotated[Path | None, text("Where to write it (default NAME.book, here).", "FILE", "--out", "-o")] = None,
    game: Game = GAME,
    as_json: Json = False,
) -> None:
    """Compile books into one file of cards that cite their page, for a pilot's `books=`."""
    from arena.cli.book_tables import contents, show_contents
    from arena.drafts import draft_of
    from pilot.rpg.books.book import encode_books
    from pilot.rpg.books.compiler import COMPILED

    out = out or Path(f"{Path(names[0]).stem}{COMPILED}")
    if out.suffix.lower() != COMPILED:
        raise BadInput(f"out: the name of a compiled book ends in {COMPILED}, and {out} does not")
    books = _find(names, game)
    with draft_of(out) as draft:
        draft.write_bytes(encode_books(books))
    if as_json:
        print(json.dumps({"file": str(out), "books": list(map(contents, books))}))
    else:
        show_contents(books)
        print(f"Written to {out}")


@app.command()
def audit(
    names: Books,
    steps: Annotated[bool, typer.Option("--steps", help="List the plan's steps too.")] = False,
    game: Game = GAME,
    as_json: Json = False,
) -> None:
    """Show what these books together withhold over all combinations of facts, and whom and what they name."""
    from msgspec import to_builtins

    from arena.cli.book_tables import contents, show_audit, show_contents, show_steps
    from pilot.rpg.books import Shelf
    from pilot.rpg.books.audit import audit

    shelf = Shelf(_find(names, game))
    found = audit(shelf)
    if as_json:
        advice = {"skills": shelf.skills, "perks": shelf.perks} | ({"steps": shelf.steps} if steps else {})
        print(json.dumps({"books": list(map(contents, shelf.books)), **to_builtins(found), **to_builtins(advice)}))
        return
    show_contents(shelf.books)
    show_audit(found, shelf)
    if steps:
        show_steps(shelf.steps)
