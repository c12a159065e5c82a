"""The child process that holds a user's pilot or eye. process.py is the other end."""

import faulthandler
import importlib
import io
import random
import signal
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw
from msgspec.structs import fields, replace

from arena.games import find_game
from arena.guests.pilots import Flight, Traits, failure_of, plain
from arena.guests.process import MOST_ANSWER_BYTES, SET_UP_ALLOWANCE, GuestFailed, Invitation, Outcome
from arena.lifetime import die_with_parent
from arena.plan import Source
from eye.claims import Frame

PRIVATE_PACKAGE = "_arena_guest"
MOST_PRINTED = 2000
"""Characters kept of what a pilot prints in one decision."""


class _Printed(io.TextIOWrapper):
    """Keeps the start of what is printed, for the black box."""

    def __init__(self) -> None:
        super().__init__(Path("/dev/null").open("wb"), encoding="utf-8")  # noqa: SIM115
        self._text = ""

    def write(self, text: str) -> int:
        self._text += text[: MOST_PRINTED - len(self._text)]
        return len(text)

    def take(self) -> str:
        text, self._text = self._text, ""
        return text.encode(errors="replace").decode()


def load_class(source: Source, inputs: Path) -> Any:
    """A copied module goes under a private name, so that a user's `pilot.py` does not meet our `pilot`."""
    module = source.module
    if source.path:
        root = str(inputs / source.path)
        sys.path.insert(0, root)
        package = sys.modules[PRIVATE_PACKAGE] = module_from_spec(ModuleSpec(PRIVATE_PACKAGE, None, is_package=True))
        package.__path__ = [root]
        module = f"{PRIVATE_PACKAGE}.{module}"
    found = getattr(importlib.import_module(module), source.name, None)
    if not callable(found):
        raise GuestFailed(f"is not there: {source.module} has no class {source.name}")
    return found


def as_pilot(invitation: Invitation, printed: _Printed) -> tuple[Traits, Callable[[bytes], Any]]:
    observation_type, action_type = find_game(invitation.game).types()
    decoders = {field.name: msgspec.msgpack.Decoder(field.type) for field in fields(observation_type)}
    known: dict[str, Any] = {}
    random.seed(invitation.options["seed"])
    np.random.seed(invitation.options["seed"])
    flight = Flight(load_class(invitation.source, Path(invitation.inputs)), invitation.options, action_type)

    def act(question: bytes) -> Any:
        for name, value in msgspec.msgpack.decode(question, type=dict[str, Raw]).items():
            known[name] = decoders[name].decode(value)
        return replace(flight.act(observation_type(**known)), printed=printed.take())

    return flight.traits, act


def as_eye(invitation: Invitation) -> tuple[None, Callable[[bytes], Any]]:
    eye = load_class(invitation.source, Path(invitation.inputs))(**invitation.options)
    return None, lambda question: eye.judge(msgspec.msgpack.decode(question, type=list[Frame]))


def main(descriptor: int, parent: int) -> None:
    die_with_parent(parent)
    connection = Connection(descriptor)
    crash_log = Path("crash.log").open("w")  # noqa: SIM115
    faulthandler.enable(crash_log)
    faulthandler.register(signal.SIGPROF, crash_log, chain=True)
    sys.stdout = sys.stderr = printed = _Printed()
    invitation = msgspec.msgpack.decode(connection.recv_bytes(), type=Invitation)
    try:
        # The timer's signal ends the process, even inside compiled code.
        signal.setitimer(signal.ITIMER_PROF, invitation.cpu_seconds * SET_UP_ALLOWANCE)
        answer, respond = as_pilot(invitation, printed) if invitation.role == "pilot" else as_eye(invitation)
        while True:
            message = msgspec.msgpack.encode(Outcome(Raw(msgspec.msgpack.encode(answer, enc_hook=plain))))
            if len(message) > MOST_ANSWER_BYTES:
                raise GuestFailed(f"returned more than {MOST_ANSWER_BYTES} bytes")
            connection.send_bytes(message)
            signal.setitimer(signal.ITIMER_PROF, 0)
            question = connection.recv_bytes()
            signal.setitimer(signal.ITIMER_PROF, invitation.cpu_seconds)
            answer = respond(question)
    except BaseException as error:
        failure = failure_of(error)
        traceback = failure.traceback.replace(f"{invitation.inputs}/", "")
        connection.send_bytes(msgspec.msgpack.encode(Outcome(Raw(b"\xc0"), (failure.reason, traceback))))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
