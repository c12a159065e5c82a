"""Reads a PILOT as users type it: `rules,gate=off` or `bots/mine.py:Sniper,range=200`."""

import csv
import math
from typing import Any, NamedTuple

from arena.errors import BadInput

SWITCHES = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


class PilotName(NamedTuple):
    name: str
    options: dict[str, Any]


def parse_pilot(text: str) -> PilotName:
    """An option whose value holds a comma goes in double quotes, whole: `mine.py:Bot,"route=a,b"`."""
    try:
        name, *parts = next(csv.reader([text], skipinitialspace=True, strict=True)) or [""]
    except csv.Error as error:
        raise BadInput(f"{text!r} cannot be read: {error}") from None
    options: dict[str, Any] = {}
    for part in filter(str.strip, parts):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        key = key.replace("-", "_")
        if not equals or not key.isidentifier():
            raise BadInput(f"{part.strip()!r} is not an option: write NAME=VALUE, as in rules,gate=off")
        if key in options:
            raise BadInput(f"the option {key} is given twice")
        options[key] = _value(value)
    return PilotName(name.strip(), options)


def _value(text: str) -> bool | int | float | str:
    if text.lower() in SWITCHES:
        return SWITCHES[text.lower()]
    for kind in (int, float):
        try:
            number = kind(text)
        except ValueError:
            continue
        return number if abs(number) < 2**63 and math.isfinite(number) else text
    return text
