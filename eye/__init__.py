"""The witness: given an engine's claim that an object is there, it says whether the picture shows it.

Names load on first use, so that importing a light module of this package never loads the compiler.
"""

from importlib import import_module
from typing import Any

from eye.card import Card, read_card
from eye.claims import Camera, Claim, Frame, Glow, Patch, Rect, Verdict, Witness
from eye.errors import EyeError

__all__ = ["Camera", "Card", "Claim", "EyeError", "Frame", "Glow", "Patch", "Rect", "Verdict", "Witness", "read_card"]

_LAZY: dict[str, str] = {}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'eye' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
