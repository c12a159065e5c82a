"""A run's folder. Everything enters it by a rename, so a crash leaves nothing half written."""

import fcntl
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec
from msgspec import Struct

from arena.blackbox.file import NAME as BLACK_BOX
from arena.errors import BadInput
from arena.guests.snapshot import Files, files_under, write_files
from arena.run import record, result
from arena.run.record import RunRecord
from arena.run.result import MatchResult

T = TypeVar("T")
RECORD, RESULT, CLOCK, LOCK, DRAFTS = "run.json", "result.json", "clock.json", ".lock", ".drafts"
LOG, STOP, COMMIT_LOCK = "run.log", ".stop", ".commit-lock"
LOCK_SECONDS = 3
"""Long enough for the janitor of a run that was just killed to finish."""


class Voided(Struct, frozen=True):
    """`fault.json`: why an attempt did not count. `stall` is the seat and tick at which a pilot stalled."""

    format: int
    match: int
    node: str
    fault: str
    stall: tuple[int, int] | None = None


class _Stamp(Struct):
    format: int


class _Clock(Struct):
    format: int
    wall_seconds: float


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def read_stored(path: Path, kind: type[T], version: int) -> T:
    content = path.read_bytes()
    try:
        if (found := msgspec.json.decode(content, type=_Stamp).format) != version:
            raise BadInput(f"{path} has format {found}; this version reads format {version}")
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"{path} is damaged: {error}") from None


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def take_lock(file: BinaryIO, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)
        else:
            return True


def is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except (FileNotFoundError, NotADirectoryError):
        pass
    return False


class RunFolder:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.inputs = self.path / "inputs"

    def exists(self) -> bool:
        return (self.path / RECORD).is_file()

    def match_path(self, match: int) -> Path:
        return self.path / "matches" / f"{match:04}"

    def record(self) -> RunRecord:
        if not self.exists():
            raise BadInput(f"{self.path} is not a run's folder: it has no {RECORD}")
        return read_stored(self.path / RECORD, RunRecord, record.FORMAT)

    def results(self) -> dict[int, MatchResult]:
        found = (read_stored(path, MatchResult, result.FORMAT) for path in self.path.glob(f"matches/*/{RESULT}"))
        return {match.id: match for match in sorted(found, key=lambda match: match.id)}

    def voided(self) -> list[Voided]:
        """In the order of matches, and then of attempts."""
        return [read_stored(path, Voided, 1) for path in sorted(self.path.glob("voided/*/fault.json"))]

    def voided_boxes(self) -> list[tuple[int, int, Path]]:
        """The match, the attempt and the file of each black box that a voided attempt left."""
        paths = sorted(self.path.glob(f"voided/[0-9]*-[0-9]*/{BLACK_BOX}"))
        names = (re.fullmatch(r"(\d+)-(\d+)", path.parent.name) for path in paths)
        return [(int(name[1]), int(name[2]), path) for name, path in zip(names, paths, strict=True) if name]

    def owns(self, path: Path) -> bool:
        """Whether writing there would change the run's record."""
        own = (RECORD, CLOCK, LOCK, "inputs", "matches", "voided")
        return any(path.resolve().is_relative_to((self.path / name).resolve()) for name in own)

    def input_files(self) -> Files:
        return {path.relative_to(self.inputs).as_posix(): path.read_bytes() for path in self._input_paths()}

    def wall_seconds(self) -> float:
        """The time spent playing, over every launch, with start-up."""
        return read_stored(self.path / CLOCK, _Clock, 1).wall_seconds if (self.path / CLOCK).exists() else 0.0

    def is_running(self) -> bool:
        return is_locked(self.path / LOCK)

    def ask_to_stop(self) -> None:
        """A file, since whatever plays the run may be a user's own program, or on another machine."""
        (self.path / STOP).touch()

    def asked_to_stop(self) -> bool:
        return (self.path / STOP).exists()

    @contextmanager
    def locked(self) -> Iterator[BinaryIO]:
        """The right to write. It lasts as long as any process has the file open."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not self.exists() and {path.name for path in self.path.iterdir()} - {LOCK, DRAFTS}:
                raise BadInput(f"out: {self.path} is neither empty nor a run's folder")
            lock = (self.path / LOCK).open("wb")
        except OSError as error:
            raise BadInput(f"out: {self.path}: {error.strerror}") from None
        with lock:
            if not take_lock(lock, LOCK_SECONDS):
                raise BadInput(f"out: another run is writing to {self.path}")
            (self.path / STOP).unlink(missing_ok=True)
            try:
                yield lock
            finally:
                shutil.rmtree(self.path / DRAFTS, ignore_errors=True)
                (self.path / STOP).unlink(missing_ok=True)

    def lock_for_commits(self) -> BinaryIO:
        """Waits for the last coordinator to go: on a cluster it can outlive its launch by a moment."""
        lock = (self.path / COMMIT_LOCK).open("wb")
        fcntl.flock(lock, fcntl.LOCK_EX)
        return lock

    def begin(self, run: RunRecord, inputs: Files) -> None:
        """Write or renew the record, and take back the results of failed matches so that they are played again."""
        self._write_file(RECORD, as_json(run))
        for key in {name.partition("/")[0] for name in inputs}:
            if not (self.inputs / key).exists():
                files = {name.partition("/")[2]: data for name, data in inputs.items() if name.startswith(f"{key}/")}
                self._write_folder(self.inputs / key, files)
        for match in self.results().values():
            if match.status == "failed":
                shutil.rmtree(self.match_path(match.id))

    def commit(self, match: MatchResult, files: Files) -> None:
        """Fails if the match is already there."""
        self._write_folder(self.match_path(match.id), {**files, RESULT: as_json(match)})

    def void(self, voided: Voided, attempt: int, files: Files) -> None:
        self._write_folder(
            self.path / "voided" / f"{voided.match:04}-{attempt:03}", {**files, "fault.json": as_json(voided)}
        )

    def set_wall_seconds(self, seconds: float) -> None:
        self._write_file(CLOCK, as_json(_Clock(1, round(seconds, 3))))

    def _input_paths(self) -> list[Path]:
        return [path for copy in sorted(self.inputs.glob("*")) for path in files_under(copy)]

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        (self.path / DRAFTS).mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path / DRAFTS) as folder:
            yield Path(folder, "draft")

    def _write_file(self, name: str, content: bytes) -> None:
        with self._draft() as draft:
            draft.write_bytes(content)
            _flush(draft)
            draft.replace(self.path / name)

    def _write_folder(self, target: Path, files: Files) -> None:
        with self._draft() as draft:
            write_files(draft, files)
            for name in files:
                if "/" not in name:  # samples can be made again, and are too many to flush one by one
                    _flush(draft / name)
            target.parent.mkdir(exist_ok=True)
            draft.rename(target)
