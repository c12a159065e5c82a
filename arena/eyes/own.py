"""A user's own eye, opened as a match opens it: in a child process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.guests.eyes import open_eye
from arena.guests.snapshot import Inputs, write_files
from arena.plan import EyePlan, Limits
from arena.spec.casting import about
from arena.spec.models import Spec
from eye.claims import Witness


@contextmanager
def open_own_eye(name: str) -> Iterator[Witness]:
    """`name` is `path/file.py:Class` or `module:Class`."""
    inputs, spec = Inputs(), Spec()
    limits = Limits(spec.pilot_cpu_seconds, spec.pilot_stall_seconds, spec.engine_stall_seconds)
    with about(name), TemporaryDirectory(prefix="arena-") as scratch:
        source, _ = inputs.add_class(name, Path.cwd())
        write_files(Path(scratch), inputs.files)
        with open_eye(EyePlan(source, None), Path(scratch), Path(scratch, "home"), limits) as witness:
            yield witness
