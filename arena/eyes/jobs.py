"""Onboarding jobs that run in the background of one server."""

import threading
from collections import deque
from pathlib import Path
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from eye.check import Check
from eye.errors import EyeError
from eye.onboard import Onboarding

MOST_LINES = 50


def briefly(check: Check) -> dict[str, Any]:
    """A check that fits an agent's context, however many samples are bad."""
    return {**to_builtins(replace(check, problems=check.problems[:MOST_LINES])), "bad": len(check.problems)}


class Job:
    def __init__(self, number: int, folder: Path, out: Path | None, every: int, wait: float) -> None:
        self.number, self.state = number, "running"
        self._log = deque[str](maxlen=MOST_LINES)
        self.onboarding = Onboarding(folder, out, every, wait, self._log.append)
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wait(self, seconds: float | None) -> None:
        self._thread.join(seconds)

    def stop(self) -> None:
        self.onboarding.stop()
        self.wait(None)

    def heading(self) -> dict[str, Any]:
        onboarding = self.onboarding
        return {
            "job": self.number,
            "state": self.state,
            "folder": str(onboarding.folder),
            "eye": str(onboarding.out),
            "rounds": onboarding.rounds,
            "summary": f"The eye {onboarding.summary}",
        }

    def details(self) -> dict[str, Any]:
        check = self.onboarding.check
        return {**self.heading(), "check": check and briefly(check), "log": list(self._log)}

    def _run(self) -> None:
        try:
            self.state = self.onboarding.run()
        except Exception as error:  # Whatever it was, the job must not seem to run for ever.
            self._log.append(str(error))
            self.state = "failed"


class Jobs:
    def __init__(self) -> None:
        self.all: list[Job] = []
        self._lock = threading.Lock()

    def start(self, folder: Path, out: Path | None, every: int, wait: float) -> Job:
        with self._lock:
            job = Job(len(self.all) + 1, folder, out, every, wait)
            for other in self.all:
                if other.state == "running" and other.onboarding.out == job.onboarding.out:
                    raise EyeError(f"job {other.number} is already learning {job.onboarding.out}")
            self.all.append(job)
            job.start()
            return job

    def find(self, number: int) -> Job:
        if not 1 <= number <= len(self.all):
            raise EyeError(f"there is no job {number}; this server has started {len(self.all)}")
        return self.all[number - 1]
