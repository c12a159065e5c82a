"""A black box as the report and the export read it: whatever is wrong with one file, the rest of the run is shown."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from arena.blackbox.file import BlackBox
from arena.blackbox.records import Header, Record
from arena.errors import BadInput


class Recording:
    """Iterates once over all that can be read after the `header`. Afterwards `problem` says what is wrong, if anything.

    Without a header nothing can be read. `sha256` is the file's checksum, as its match's result has it.
    """

    def __init__(self, path: Path, sha256: str | None = None) -> None:
        self.problem: str | None = None
        self._records = self._read(path, sha256)
        first = next(self._records, None)
        self.header = first if isinstance(first, Header) else None

    def __iter__(self) -> Iterator[Record]:
        return self._records

    def _read(self, path: Path, sha256: str | None) -> Iterator[Record]:
        box = BlackBox(path, salvage=True)
        try:
            yield from box
            self.problem = box.problem
            with path.open("rb") as file:
                if sha256 and not self.problem and hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                    self.problem = "it is not the file that the run recorded"
        except OSError as error:
            self.problem = f"it cannot be read ({error.strerror})"
        except BadInput as error:
            self.problem = str(error).replace(str(path), "it")
