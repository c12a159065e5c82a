"""Lets a run outlive its terminal, and `arena stop`."""

import json
import os
import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from arena.api.runs import OnProgress
    from arena.run.progress import Progress

MOST_REPORTS = 120
"""About a minute: a run may have to queue for cores."""


def detached(show: "OnProgress", out: Path, as_json: bool) -> "OnProgress":
    """Returns in a child. The parent keeps the terminal until a match is under way, so that errors are said there."""
    from arena.run.folder import LOG

    waiting, release = os.pipe()
    if child := os.fork():
        os.close(release)
        _wait_for(child, waiting, out, as_json)
    os.setsid()
    reports_left = MOST_REPORTS

    def on_progress(progress: "Progress") -> None:
        nonlocal reports_left
        show(progress)
        if reports_left and (progress.playing or reports_left == 1):
            with (out / LOG).open("ab") as log, Path(os.devnull).open("rb") as nothing:
                for stream, file in enumerate((nothing, log, log)):
                    os.dup2(file.fileno(), stream)
            os.write(release, b"\0")
            reports_left = 0
        reports_left = max(reports_left - 1, 0)

    return on_progress


def _wait_for(child: int, waiting: int, out: Path, as_json: bool) -> NoReturn:
    try:
        under_way = os.read(waiting, 1)
    except KeyboardInterrupt:
        os.kill(child, signal.SIGTERM)
        under_way = b""
    if not under_way:
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    folder = shlex.quote(str(out))
    said = f"The run goes on by itself. See it with `arena status {folder}`, and end it with `arena stop {folder}`."
    print(json.dumps({"out": str(out), "detached": True}) if as_json else said)
    sys.exit(0)


def stop(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="A run's folder.", show_default="the one playing in ./runs")
    ] = None,
) -> None:
    """End a run that is playing. The command that started it resumes it."""
    from arena.api.runs import playing_here, stop_run

    folder = folder or playing_here()
    print(f"The run in {folder} {'has stopped' if stop_run(folder) else 'is not playing'}.")
