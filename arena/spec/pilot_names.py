"""Reads a PILOT as users type it: `rules,gate=off` or `bots/mine.py:Sniper,range=200`."""

import csv
import io
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from arena.errors import BadInput

Value = bool | int | float | str
SWITCHES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
QUOTED = re.compile(r"""(['"])(.*)\1""", re.DOTALL)
NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
"""Narrower than Python's numbers, so that names such as 007 and 2024_01 stay as they were typed."""


class PilotName(NamedTuple):
    name: str
    options: dict[str, Any]


def parse_pilot(text: str) -> PilotName:
    """A part that holds a comma goes in double quotes, whole: `mine.py:Bot,"route=a,b"`. `model='3.10'` stays text."""
    try:
        name, *parts = next(csv.reader([text], skipinitialspace=True, strict=True)) or [""]
    except csv.Error as error:
        raise BadInput(f"{text!r} cannot be read: {error}") from None
    options: dict[str, Any] = {}
    for part in filter(str.strip, parts):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        key = key.replace("-", "_")
        if not equals or not key.isidentifier():
            raise BadInput(
                f"{part.strip()!r} is not an option: write NAME=VALUE, as in rules,gate=off, with a point in decimals "
                'and double quotes round a part that holds a comma, as in "route=a,b"'
            )
        if key in options:
            raise BadInput(f"the option {key} is given twice")
        options[key] = read_value(value)
    return PilotName(name.strip(), options)


def with_options(text: str, options: Mapping[str, Value]) -> str:
    """The same pilot with these options set, as `parse_pilot` reads it."""
    name, given = parse_pilot(text)
    fold = str if ":" in name else str.lower  # the options of built-in pilots take any letter case
    kept = {key: value for key, value in given.items() if fold(key) not in options}
    line = io.StringIO()
    csv.writer(line).writerow([name, *(f"{key}={write_value(value)}" for key, value in {**kept, **options}.items())])
    return line.getvalue().removesuffix("\r\n")


def write_value(value: Value) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"'{value}'" if isinstance(value, str) and read_value(value.strip()) != value else str(value)


def read_value(text: str) -> Value:
    if quoted := QUOTED.fullmatch(text):
        return quoted[2]
    if not NUMBER.fullmatch(text) or abs(float(text)) >= 2**63:
        return SWITCHES.get(text.lower(), text)
    return int(text) if text.lstrip("+-").isdigit() else float(text)
