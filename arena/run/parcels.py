"""Files in parcels of a bounded size, for the way between two nodes."""

from collections.abc import Iterable, Iterator

PARCEL_BYTES = 8 * 2**20

Parcel = list[tuple[str, bytes]]
"""Pieces of files, by name. Each piece follows on from the last of the same name."""


def parcels(files: Iterable[tuple[str, bytes]], size: int = PARCEL_BYTES) -> Iterator[tuple[Parcel, bool]]:
    """Each with whether it is the last. There is at least one, and each holds less than twice `size`."""
    parcel: Parcel = []
    held = 0
    for name, content in files:
        for start in range(0, len(content) or 1, size):
            if held >= size:
                yield parcel, False
                parcel, held = [], 0
            parcel.append((name, content[start : start + size]))
            held += len(parcel[-1][1])
    yield parcel, True
