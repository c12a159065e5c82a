"""Witness Arena: test game-playing pilots on real games in lockstep. The API's names load on first use."""

import importlib
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.errors import BadInput, EngineFault

if TYPE_CHECKING:
    from arena.api.pilots import check_pilot, tune
    from arena.api.results import export_table, replay_match, write_report
    from arena.api.runs import collect_samples, load, run_ab, run_campaign

__all__ = [
    "BadInput",
    "EngineFault",
    "check_pilot",
    "collect_samples",
    "export_table",
    "load",
    "replay_match",
    "run_ab",
    "run_campaign",
    "tune",
    "write_report",
]

_HOMES = dict.fromkeys(("collect_samples", "load", "run_ab", "run_campaign"), "arena.api.runs")
_HOMES |= dict.fromkeys(("export_table", "replay_match", "write_report"), "arena.api.results")
_HOMES |= dict.fromkeys(("check_pilot", "tune"), "arena.api.pilots")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


class _Siblings:
    """A script's folder comes first on the path, and users keep a `pilot.py` or an `eye.py` there."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> Any:
        return PathFinder.find_spec(name, [str(Path(__file__).parents[1])]) if name in _SIBLINGS else None


_SIBLINGS = ("actors", "eye", "pilot")
sys.meta_path.insert(0, _Siblings)
