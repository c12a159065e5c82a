"""The black box's container: msgpack records end to end, in zstd frames that each carry a checksum."""

import hashlib
import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgpack
import msgspec
import zstandard

from arena.blackbox.records import FORMAT, End, Record
from arena.errors import BadInput

NAME = "blackbox.msgpack.zst"
MOST_FRAME_BYTES = 64 * 2**20
READ_BYTES = 1024
"""So little at a time that even the most compressed input cannot expand far past the limit."""

_decode: Callable[[memoryview], Record] = msgspec.msgpack.Decoder(Record).decode


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Writer:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._compressor = zstandard.ZstdCompressor(level=3, write_checksum=True)

    def write(self, records: Iterable[Record]) -> None:
        """Once this returns, the records survive the death of this process."""
        self._file.write(self._compressor.compress(b"".join(map(msgspec.msgpack.encode, records))))
        self._file.flush()

    def close(self) -> None:
        self._file.close()


class BlackBox:
    """Iterates over a file's records, as far as they are whole. Afterwards `problem` says why it stopped short.

    To `salvage` is to pass over a damaged frame and go on with the next, which leaves a gap in the records.
    """

    def __init__(self, path: Path | str, salvage: bool = False) -> None:
        self.path, self._salvage = Path(path), salvage
        self.problem: str | None = None

    def __iter__(self) -> Iterator[Record]:
        last = None
        self.problem = None
        try:
            for frame in self._frames():
                for encoded in _split(frame):
                    if last is None:
                        self._check_header(msgspec.msgpack.decode(encoded))
                    yield (last := _decode(encoded))
        except BadInput:
            raise
        except (zstandard.ZstdError, msgpack.UnpackException, msgspec.DecodeError, ValueError, TypeError) as error:
            self._note_damage(error)
        if not (self.problem or isinstance(last, End)):
            self.problem = "it is cut short"

    def _note_damage(self, error: Exception) -> None:
        self.problem = self.problem or f"it is damaged ({error})"

    def _check_header(self, fields: object) -> None:
        if not isinstance(fields, dict) or fields.get("record") != "header":
            raise ValueError("it has no header")
        if fields.get("format") != FORMAT:
            raise BadInput(f"{self.path} has black box format {fields.get('format')}; this version reads {FORMAT}")

    def _frames(self) -> Iterator[bytearray]:
        """Only a frame whose checksum holds is given out, or what there is of one that the file's end cuts off."""
        decompressor = zstandard.ZstdDecompressor()
        with self.path.open("rb") as file:
            while file.peek(1):
                start = file.tell()
                try:
                    yield _read_frame(file, decompressor)
                except (zstandard.ZstdError, ValueError) as error:
                    if not self._salvage:
                        raise
                    self._note_damage(error)
                    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                        following = content.find(zstandard.FRAME_HEADER, start + 1)
                    if following < 0:
                        return
                    file.seek(following)


def _read_frame(file: BinaryIO, decompressor: zstandard.ZstdDecompressor) -> bytearray:
    stream, frame = decompressor.decompressobj(), bytearray()
    while not stream.eof and (data := file.read(READ_BYTES)):
        frame += stream.decompress(data)
        if len(frame) > MOST_FRAME_BYTES:
            raise ValueError(f"a frame is over {MOST_FRAME_BYTES} bytes")
    file.seek(-len(stream.unused_data), os.SEEK_CUR)
    return frame


def _split(frame: bytearray) -> Iterator[memoryview]:
    """Each whole record. Finding its end and then decoding it by type is several times quicker than converting it."""
    unpacker = msgpack.Unpacker(max_buffer_size=MOST_FRAME_BYTES)
    unpacker.feed(frame)
    content, start = memoryview(frame), 0
    with suppress(msgpack.OutOfData):
        while True:
            unpacker.skip()
            yield content[start : (start := unpacker.tell())]
