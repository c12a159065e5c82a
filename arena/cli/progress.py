"""Progress on standard error: a live bar on a terminal, and a line for each match elsewhere."""

import time
from datetime import timedelta
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from arena.run.progress import Progress

SETTLING_SECONDS = 3


class ProgressDisplay:
    def __init__(self, folder: Path, may_stop_early: bool, live: bool = True) -> None:
        self._folder, self._at_most = folder, "at most " if may_stop_early else ""
        self._console = Console(
            stderr=True,
            force_terminal=None if live else False,
            markup=False,
            highlight=False,
            emoji=False,
            soft_wrap=True,
        )
        self._bar = Bar(
            BarColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            auto_refresh=False,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("starting", total=None)
        self._ended: int | None = None
        self._under_way: tuple[float, float] | None = None

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def update(self, progress: Progress) -> None:
        if self._ended is None:
            self._console.print(f"Playing into {self._folder}")
        for notice in progress.notices:
            self._console.print(notice)
        line = f"{progress.ended} of {self._at_most}{progress.planned} matches{self._left(progress)}"
        self._bar.update(self._task, total=progress.planned, completed=progress.played, description=line, refresh=True)
        if progress.ended != self._ended and not self._console.is_terminal:
            self._console.print(line)
        self._ended = progress.ended

    def _left(self, progress: Progress) -> str:
        """From the rate since play began, so neither start-up nor an earlier launch's matches count."""
        now = time.monotonic()
        if self._under_way is None and any(progress.playing.values()):
            self._under_way = now, progress.played
        if self._under_way is None or progress.over:
            return ""
        since, played_then = self._under_way
        if now - since < SETTLING_SECONDS or progress.played <= played_then:
            return ""
        seconds = (progress.planned - progress.played) * (now - since) / (progress.played - played_then)
        return f", {self._at_most or 'about '}{timedelta(seconds=round(seconds))} left"
