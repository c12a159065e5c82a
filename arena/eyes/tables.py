"""An eye's status and a folder's check, laid out for a terminal."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from eye.check import Check
from eye.gate import Tally

RATE_NAMES = {
    "recall": "Recall",
    "strict_recall": "Recall, flagged as missed",
    "false_rate": "Hidden confirmed",
}


def show_grade(status: Mapping[str, Any]) -> None:
    print(f"The eye {status['summary']}.")
    _table(
        ("", "Claims", "Rate", "95% exact", "95% by group"),
        (
            (
                name,
                f"{status[key]['hits']:,} of {status[key]['count']:,}",
                _percent(status[key]["rate"]),
                _range(status[key]["interval"]),
                _range(status[key]["interval_by_group"]),
            )
            for key, name in RATE_NAMES.items()
        ),
    )
    for division in ("fold", "distance", "kind"):
        _table(
            (division.capitalize(), "Visible", "Recall", "Hidden", "Confirmed"),
            (_tally_row(name, Tally(**counts)) for name, counts in status[f"by_{division}"].items()),
        )
    _table(
        ("Cannot judge", "Visible", "Partial", "Hidden"),
        ((reason, *(f"{count:,}" for count in counts.values())) for reason, counts in status["abstentions"].items()),
    )
    tallies = {name: Tally(**counts) for name, counts in status["by_group"].items()}
    recalls = [(tally.recall, name) for name, tally in tallies.items() if tally.recall is not None]
    if recalls:
        recall, name = min(recalls)
        print(f"{status['samples']:,} samples in {len(tallies):,} groups. Lowest recall: {_percent(recall)}, {name}.")
    if status["bearing_error"]:
        median, high = status["bearing_error"]
        print(f"Bearing error: {median:.3f} degrees at the median, {high:.3f} at the 95th percentile.")


def show_rules(status: Mapping[str, Any], most: int | None) -> None:
    camera = status["camera"]
    print(
        f"\nLearnt from teacher {status['teacher']} for {camera['width']}x{camera['height']} "
        f"at {camera['fov']:g} degrees. Kinds: {', '.join(status['kinds'])}.\n"
    )
    for number, step in enumerate(status["steps"], 1):
        print(f"{number}. {step}")
    for title, rules in (("Rules", status["rules"]), ("Aim rules", status["aim_rules"])):
        print(f"\n{title}, weightiest first ({len(rules[:most]):,} of {len(rules):,}):")
        for rule in rules[:most]:
            print(f"  {rule}")
    if most is not None:
        print("\nAdd --rules to print them all.")


def show_check(check: Check) -> None:
    for problem in check.problems:
        print(f"Bad: {problem}")
    print(f"{check.samples:,} sound samples in {check.groups:,} named groups, and {len(check.problems):,} bad.")
    if check.samples:
        print(f"Camera {check.camera}; teacher {check.teacher}.")
        for name, counts in (("Claims", check.claims), ("Kinds", check.kinds), ("Glows", check.glows)):
            print(f"{name}: {', '.join(f'{count:,} {what}' for what, count in counts.items()) or 'none'}.")
    print(f"The gate needs {' and '.join(check.wants)}." if check.wants else "There are enough claims for the gate.")


def _tally_row(name: str, tally: Tally) -> tuple[str, ...]:
    return name, f"{tally.visible_graded:,}", _percent(tally.recall), f"{tally.hidden:,}", f"{tally.hidden_confirmed:,}"


def _percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.3%}"


def _range(interval: tuple[float, float] | None) -> str:
    return f"{100 * interval[0]:.3f} to {interval[1]:.3%}" if interval else "-"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    if table.row_count:
        Console(markup=False, emoji=False, highlight=False, width=110).print(table)
