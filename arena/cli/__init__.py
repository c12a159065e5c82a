"""The `arena` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import signal
import sys

import typer

from arena.cli import book, cluster, conformance, detach, eye, machine, pilots, results, runs
from arena.errors import BadInput, EngineFault

app = typer.Typer(
    help="Test game-playing pilots on real, unmodified games in lockstep.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (runs.campaign, runs.ab, pilots.tune, pilots.check_pilot, runs.status, machine.setup, machine.doctor):
    app.command()(command)
for reader in (results.report, results.view, results.replay, results.export):
    app.command()(reader)
app.command()(detach.stop)
app.command()(conformance.check_game)
eye.app.command()(runs.collect)
app.add_typer(eye.app, name="eye")
app.add_typer(book.app, name="book")
app.add_typer(cluster.app, name="cluster")


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that lacks a user's letter is no error
    try:
        app(prog_name="arena")
    except (BadInput, EngineFault, OSError) as error:
        print(f"arena: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)
