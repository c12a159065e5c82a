"""Typed msgpack messages over ZeroMQ. Nothing is dropped in silence: a full queue blocks, and then fails."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import zmq

from actors.curve import Keys, lock_client
from arena.errors import EngineFault

T = TypeVar("T")
QUEUE_LENGTH = 16
MOST_MESSAGE_BYTES = 64 * 2**20

encode = msgspec.msgpack.Encoder().encode


def endpoint(folder: Path, name: str) -> str:
    """A socket in a scratch folder, which only its owner can reach."""
    return f"ipc://{folder / name}"


def open_socket(kind: int) -> zmq.Socket[bytes]:
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
    socket.linger, socket.hwm, socket.reconnect_ivl, socket.maxmsgsize = 0, QUEUE_LENGTH, 5, MOST_MESSAGE_BYTES
    return socket


class Link(Generic[T]):
    """A line to one `peer`, on which `kind` arrives. With no `patience` it waits until its process is ended."""

    def __init__(
        self,
        address: str,
        kind: Any,
        peer: str,
        patience: float | None,
        *,
        listen: bool = False,
        keys: Keys | None = None,
    ) -> None:
        self._socket, self._peer = open_socket(zmq.DEALER), peer
        self._decode: Callable[[bytes], T] = msgspec.msgpack.Decoder(kind).decode
        self.be_patient(patience)
        if keys:
            lock_client(self._socket, keys)
        (self._socket.bind if listen else self._socket.connect)(address)

    def be_patient(self, seconds: float | None) -> None:
        self._patience = seconds
        self._socket.rcvtimeo = self._socket.sndtimeo = -1 if seconds is None else int(seconds * 1000)

    def send(self, message: Any) -> None:
        try:
            self._socket.send(encode(message))
        except zmq.Again:
            raise EngineFault(f"{self._peer} has stopped reading") from None

    def receive(self) -> T:
        try:
            return self._decode(self._socket.recv())
        except zmq.Again:
            raise EngineFault(f"{self._peer} did not answer in {self._patience:g} s") from None

    def close(self) -> None:
        """What has been sent still leaves, however far behind the peer is. A fault ends this process, and that wait."""
        self._socket.close(linger=-1)
