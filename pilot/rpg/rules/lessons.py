"""What the pilot can learn, and the file that keeps it. A memory is only a count of lessons, so memories add up."""

from collections import Counter
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from pilot.rpg.books import Goal

KIND, FORMAT = "arena-memory", 1


class Circumstances(Struct, frozen=True):
    """`foe` is the kind of the nearest one, if there is any. `rank` is half the hero's level."""

    place: str
    foe: str
    hurt: bool
    outnumbered: bool
    armed: bool
    rank: int


class Tried(Struct, frozen=True, tag="tried"):
    goal: Goal
    circumstances: Circumstances


class Died(Struct, frozen=True, tag="died"):
    goal: Goal
    circumstances: Circumstances


class Said(Struct, frozen=True, tag="said"):
    speaker: str
    line: str


class Caused(Struct, frozen=True, tag="caused"):
    speaker: str
    line: str
    outcome: Literal["end", "wound", "fight", "death"]


class Led(Struct, frozen=True, tag="led"):
    speaker: str
    line: str
    place: str


class DiedOnQuest(Struct, frozen=True, tag="died on quest"):
    quest: str
    level: int


Lesson = Tried | Died | Said | Caused | Led | DiedOnQuest


class _Label(Struct):
    kind: str
    format: int


class _File(_Label):
    lessons: list[tuple[Lesson, Annotated[int, Meta(gt=0, lt=2**40)]]]


def encode_memory(lessons: Counter[Lesson]) -> bytes:
    return msgspec.json.encode(_File(KIND, FORMAT, list(lessons.items())))


def decode_memory(content: bytes) -> Counter[Lesson]:
    """Raises ValueError with the reason."""
    lessons: Counter[Lesson] = Counter()
    try:
        text = content.decode("utf-8-sig")
        label = msgspec.json.decode(text, type=_Label)
        if label.kind != KIND:
            raise ValueError("it is not a pilot's memory")
        if label.format != FORMAT:
            raise ValueError(f"it is in format {label.format}, and this version reads {FORMAT}")
        for lesson, count in msgspec.json.decode(text, type=_File).lessons:
            lessons[lesson] += count
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"it is not a pilot's memory, or is damaged ({error})") from None
    return lessons
