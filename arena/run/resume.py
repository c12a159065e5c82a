"""Decides whether a request continues the run that a folder holds."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from arena.errors import BadInput
from arena.run.record import RunRecord

MAY_GROW = ("matches", "blocks")


def continued(stored: RunRecord, asked: RunRecord, folder: object) -> RunRecord:
    """The stored record, grown to the length that is asked for. Raises BadInput, naming each difference."""
    if stored.kind != asked.kind:
        raise BadInput(f"{folder} holds a run of `{stored.kind}`, not of `{asked.kind}`; choose another --out")
    before, now = _flat(stored.spec), _flat(asked.spec)
    differences = [
        f"{name} was {_shown(before.get(name))} and is now {_shown(now.get(name))}"
        for name in before | now
        if name not in MAY_GROW and before.get(name) != now.get(name)
    ]
    if asked.matches < stored.matches:
        field, each = ("blocks", 2) if stored.comparison else ("matches", 1)
        differences.append(f"{field} may only grow: it was {stored.matches // each} and is now {asked.matches // each}")
    if not differences:
        for was, has in (
            (stored.provenance.hashes, asked.provenance.hashes),
            (stored.provenance.builds, asked.provenance.builds),
            (stored.settings, asked.settings),
        ):
            differences += [f"{name} has changed since it began" for name in was if was[name] != has.get(name)]
    if differences:
        raise BadInput(f"{folder} holds a different run: {'; '.join(differences)}. Choose another --out")
    return replace(stored, spec=asked.spec, matches=asked.matches, limits=asked.limits)


def _flat(spec: Mapping[str, Any]) -> dict[str, Any]:
    settings = {f"settings.{name}": value for name, value in spec["settings"].items()}
    return {name: value for name, value in spec.items() if name != "settings"} | settings


def _shown(value: Any) -> str:
    return "not given" if value is None else f"{value!r:.200}"
