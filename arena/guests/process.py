"""A user's class in a child process. child.py is the other end."""

import os
import signal
import socket
import struct
import subprocess
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Raw, Struct

from arena.plan import Limits, Source

T = TypeVar("T")
MOST_ANSWER_BYTES = 2**20
SET_UP_ALLOWANCE = 12
"""Importing and building a class may take this many times the limits of one call."""


class GuestFailed(Exception):
    """The class raised, exited, answered nonsense or spent its processor time. `reason` reads on from "It"."""

    def __init__(self, reason: str, traceback: str = "") -> None:
        super().__init__(reason, traceback)
        self.reason, self.traceback = reason, traceback

    def __str__(self) -> str:
        return self.reason


class GuestStalled(GuestFailed):
    pass


class Invitation(Struct, frozen=True):
    """The first message to the child. A pilot is built with `options`, its seed among them."""

    role: Literal["pilot", "eye"]
    game: str
    source: Source
    inputs: str
    options: dict[str, Any]
    cpu_seconds: float


class Outcome(Struct, frozen=True, array_like=True):
    """Each message from the child: an answer, or why there is none."""

    answer: Raw
    failure: tuple[str, str] | None = None


class Guest:
    """Starts at once, and builds the class in the background: the first `answer` is its word that it has."""

    def __init__(self, invitation: Invitation, folder: Path, limits: Limits) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._crash_log, self._limits = folder / "crash.log", limits
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-B", "-m", "arena.guests.child", str(theirs.fileno()), str(os.getpid())],
                cwd=folder,
                env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": "0"},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
        self._connection = Connection(os.dup(self._socket.fileno()))
        self._patience = 0.0
        self.ask(invitation, SET_UP_ALLOWANCE)

    def ask(self, question: Any, allowance: int = 1) -> None:
        if self._patience != (patience := self._limits.pilot_stall * allowance):
            self._patience, timeval = patience, struct.pack("ll", int(patience), int(patience % 1 * 1e6))
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeval)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeval)
        try:
            self._connection.send_bytes(msgspec.msgpack.encode(question))
        except OSError as error:
            raise self._silence(error) from None

    def answer(self, kind: type[T]) -> T:
        try:
            outcome = msgspec.msgpack.decode(self._connection.recv_bytes(MOST_ANSWER_BYTES), type=Outcome)
            if outcome.failure:
                raise GuestFailed(*outcome.failure)
            return msgspec.msgpack.decode(outcome.answer, type=kind, strict=False)
        except (OSError, EOFError) as error:
            raise self._silence(error) from None
        except msgspec.DecodeError as error:
            raise GuestFailed(f"returned nonsense: {error}") from None

    def close(self) -> None:
        self._end()
        self._connection.close()
        self._socket.close()

    def _end(self) -> int:
        """The child is not reaped until here, so its number still names its own group."""
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
        return self._process.wait()

    def _silence(self, error: Exception) -> GuestFailed:
        if isinstance(error, BlockingIOError):
            return GuestStalled(f"did not answer in {self._patience:g} s")
        status = self._end()
        where = self._crash_log.read_text(errors="replace")[-8000:] if self._crash_log.exists() else ""
        if status == -signal.SIGPROF:
            return GuestFailed(f"spent more than its {self._limits.pilot_cpu:g} s of processor time", where)
        how = f"with status {status}" if status >= 0 else f"by signal {signal.Signals(-status).name}"
        return GuestFailed(f"exited {how}", where)
