"""The user's engine on a display of its own, and the line to its bridge: one JSON object a line, one call at a time."""

import os
import secrets
import select
import socket
import struct
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import EngineFault
from arena.games.fallout.protocol import Reply, Result, Setup
from arena.logs import engine_fault

SOCKET = "bridge.sock"
LONGEST_CALL_SECONDS = 120
MOST_LINE_BYTES = 32 * 2**20
RETRY_SECONDS = 0.02
INHERITED = ("PATH", "LD_LIBRARY_PATH")


class Refused(Exception):
    """The bridge's own reason for not doing something."""


class Engine:
    """It and its display die with the thread that starts them. `folder` holds the staged `game`."""

    def __init__(self, setup: Setup, folder: Path, patience: float) -> None:
        self._folder, self.patience = folder, patience
        self._id, self._buffer, self._deadline = 0, bytearray(), 0.0
        with ExitStack() as self._opened:
            environment = {
                **{name: os.environ[name] for name in INHERITED if name in os.environ},
                **self._start_display(),
                "HOME": str(folder),
                "SDL_VIDEODRIVER": "x11",
                "SDL_AUDIODRIVER": "dummy",
                "LIBGL_ALWAYS_SOFTWARE": "1",
                "FALLOUT_MCP_SOCKET": SOCKET,
                "FALLOUT_MCP_LUA": setup.lua,
                "FALLOUT_MCP_TURBO": str(setup.turbo),
                "FALLOUT_MCP_OMNISCIENT": str(int(setup.omniscient)),
            }
            self._process = self._start([setup.engine], cwd=folder / "game", env=environment)
            self._socket = self._connect()
            self.close = self._opened.pop_all().close

    def send(self, **request: Any) -> None:
        self._id += 1
        self._deadline = time.monotonic() + LONGEST_CALL_SECONDS + self.patience
        try:
            self._socket.sendall(msgspec.json.encode({"id": self._id, **request}) + b"\n")
        except OSError:
            raise self.fault("exited") from None

    def receive(self, seconds: float) -> Result | None:
        """The answer to the last request, unless it takes longer than this."""
        until = time.monotonic() + seconds
        while not self._buffer.endswith(b"\n"):
            if not select.select([self._socket], [], [], max(min(until, self._deadline) - time.monotonic(), 0))[0]:
                if until < self._deadline:
                    return None
                raise self.fault("did not finish a call")
            try:
                data = self._socket.recv(2**20)
            except OSError:
                data = b""
            if not data or len(self._buffer) > MOST_LINE_BYTES:
                raise self.fault("sent an endless line" if data else "exited")
            self._buffer += data
        line, self._buffer = self._buffer.decode(errors="replace"), bytearray()
        reply: Reply = self.parse(line, Reply)
        if reply.id != self._id:
            raise self.fault(f"answered out of turn: {line[:200]}")
        if reply.result is None:
            raise Refused(reply.error.message if reply.error else "no reason given")
        return reply.result

    def ask(self, **request: Any) -> Result:
        self.send(**request)
        if (result := self.receive(self.patience)) is None:
            raise self.fault(f"did not answer in {self.patience:g} s")
        return result

    def parse(self, text: str, kind: Any) -> Any:
        try:
            return msgspec.json.decode(text, type=kind)
        except msgspec.DecodeError as error:
            raise self.fault(f"sent a {kind.__name__} that is not understood ({error})") from None

    def fault(self, what: str) -> EngineFault:
        return engine_fault(f"Fallout {what}", self._folder)

    def _start(self, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        with (self._folder / "engine.log").open("ab") as log:
            tied = ["setpriv", "--pdeathsig", "KILL", *command]
            process = subprocess.Popen(tied, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
        self._opened.callback(process.wait)
        self._opened.callback(process.kill)
        return process

    def _start_display(self) -> dict[str, str]:
        """It has no file outside the folder, and admits only those who can read the folder."""
        authority = self._folder / "Xauthority"
        fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
        authority.touch(0o600)
        authority.write_bytes(b"\xff\xff" + b"".join(struct.pack(">H", len(field)) + field for field in fields))
        reading, writing = os.pipe()
        with os.fdopen(reading) as announcement:
            with os.fdopen(writing, "w"):
                options = ["-screen", "0", "640x480x24", "-nolisten", "tcp", "-nolisten", "unix", "-noreset"]
                self._start(["Xvfb", "-displayfd", str(writing), "-auth", str(authority), *options], pass_fds=[writing])
            if not (select.select([announcement], [], [], self.patience)[0] and (number := announcement.readline())):
                raise self.fault("has no display: Xvfb did not start")
        return {"DISPLAY": f":{number.strip()}", "XAUTHORITY": str(authority)}

    def _connect(self) -> socket.socket:
        line, deadline = self._opened.enter_context(socket.socket(socket.AF_UNIX)), time.monotonic() + self.patience
        folder = os.open(self._folder / "game", os.O_PATH)  # the whole path may be too long for a socket's
        self._opened.callback(os.close, folder)
        while line.connect_ex(f"/proc/self/fd/{folder}/{SOCKET}"):
            if self._process.poll() is not None:
                raise self.fault("exited")
            if time.monotonic() > deadline:
                raise self.fault(f"opened no socket in {self.patience:g} s: it lacks the bridge, or shows an error")
            time.sleep(RETRY_SECONDS)
        return line
