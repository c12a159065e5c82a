"""The black box's container: msgpack records end to end, in zstd frames that each carry a checksum."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgpack
import msgspec
import zstandard

from arena.blackbox.records import FORMAT, End, Record
from arena.errors import BadInput

NAME = "blackbox.msgpack.zst"
MOST_FRAME_BYTES = 64 * 2**20
READ_BYTES = 1024
"""So little at a time that even the most compressed input cannot expand far past the limit."""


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
    """Iterates over a file's records, as far as they are whole. Afterwards `problem` says why it stopped short."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.problem: str | None = None

    def __iter__(self) -> Iterator[Record]:
        last = None
        self.problem = None
        try:
            for frame in self._frames():
                unpacker = msgpack.Unpacker(strict_map_key=False, max_buffer_size=MOST_FRAME_BYTES)
                unpacker.feed(frame)
                for fields in unpacker:
                    if last is None:
                        self._check_header(fields)
                    yield (last := msgspec.convert(fields, Record))
        except BadInput:
            raise
        except (zstandard.ZstdError, msgpack.UnpackException, ValueError, TypeError) as error:
            self.problem = f"it is damaged ({error})"
        else:
            self.problem = None if isinstance(last, End) else "it is cut short"

    def _check_header(self, fields: object) -> None:
        if not isinstance(fields, dict) or fields.get("record") != "header":
            raise ValueError("it has no header")
        if fields.get("format") != FORMAT:
            raise BadInput(f"{self.path} has black box format {fields.get('format')}; this version reads {FORMAT}")

    def _frames(self) -> Iterator[bytearray]:
        """Only a frame whose checksum holds is given out, or what there is of one that the file's end cuts off."""
        decompressor = zstandard.ZstdDecompressor()
        stream, frame = decompressor.decompressobj(), bytearray()
        with self.path.open("rb") as file:
            while data := file.read(READ_BYTES):
                while data:
                    frame += stream.decompress(data)
                    if len(frame) > MOST_FRAME_BYTES:
                        raise ValueError(f"a frame is over {MOST_FRAME_BYTES} bytes")
                    data = stream.unused_data
                    if stream.eof:
                        yield frame
                        stream, frame = decompressor.decompressobj(), bytearray()
        yield frame
