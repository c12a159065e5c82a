"""The commands that play matches, and `arena status`."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli import options as o
from arena.errors import BadInput

if TYPE_CHECKING:
    from arena.run.record import Kind


def campaign(
    context: typer.Context,
    spec: o.SpecFile = None,
    game: o.Game = None,
    matches: o.Matches = None,
    seconds: o.Seconds = None,
    tanks: o.Tanks = None,
    seed: o.Seed = None,
    red: o.Red = None,
    blue: o.Blue = None,
    pilot: o.Pilot = None,
    eye: o.Eye = None,
    trust_eye: o.TrustEye = False,
    map: o.Map = None,
    settings: o.Set = None,
    decision_interval: o.DecisionInterval = None,
    action_delay: o.ActionDelay = None,
    verdict_delay: o.VerdictDelay = None,
    jobs: o.Jobs = None,
    address: o.Address = None,
    out: o.Out = None,
    json: o.Json = False,
) -> None:
    """Play a campaign, and leave a black box for each match."""
    _play("campaign", context.params)


def collect(
    context: typer.Context,
    spec: o.SpecFile = None,
    game: o.Game = None,
    matches: o.Matches = None,
    seconds: o.Seconds = None,
    tanks: o.Tanks = None,
    seed: o.Seed = None,
    red: o.Red = None,
    blue: o.Blue = None,
    pilot: o.Pilot = None,
    eye: o.Eye = None,
    trust_eye: o.TrustEye = False,
    map: o.Map = None,
    settings: o.Set = None,
    jobs: o.Jobs = None,
    address: o.Address = None,
    out: o.Out = None,
    json: o.Json = False,
) -> None:
    """Play matches and keep labelled frames to learn from, with every frame that the eye gets wrong."""
    _play("collect", context.params)


def ab(
    context: typer.Context,
    spec: o.SpecFile = None,
    a: Annotated[str | None, o.text("One arm: a pilot with its options.", "PILOT", "--a")] = None,
    b: Annotated[str | None, o.text("The other arm.", "PILOT", "--b")] = None,
    opponent: Annotated[str | None, o.text("Each arm plays this pilot, instead of the other.", "PILOT")] = None,
    blocks: Annotated[str | None, o.text("The most blocks to play, of two matches each (default 60).", "N")] = None,
    metric: Annotated[str | None, o.text("What to compare (default: the game's first).", "NAME")] = None,
    margin: Annotated[str | None, o.text("Arms within this of each other are equal.", "X")] = None,
    gap: Annotated[str | None, o.text("The difference that the test is tuned to find.", "X")] = None,
    alpha: Annotated[str | None, o.text("The chance of a false winner (default 0.05).", "P")] = None,
    game: o.Game = None,
    seconds: o.Seconds = None,
    tanks: o.Tanks = None,
    seed: o.Seed = None,
    eye: o.Eye = None,
    trust_eye: o.TrustEye = False,
    map: o.Map = None,
    settings: o.Set = None,
    decision_interval: o.DecisionInterval = None,
    action_delay: o.ActionDelay = None,
    verdict_delay: o.VerdictDelay = None,
    jobs: o.Jobs = None,
    address: o.Address = None,
    out: o.Out = None,
    json: o.Json = False,
) -> None:
    """Compare two pilots on the same seeds, and stop as soon as the answer is sure."""
    _play("ab", context.params)


def status(folder: o.Folder, json: o.Json = False) -> None:
    """Show how a run stands, finished or not."""
    from arena.cli.tables import show
    from arena.run.outcome import Run

    show(Run(folder), json)


def spec_fields(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, as fields of a spec."""
    fields = {
        name: value for name, value in flags.items() if value not in (None, False, ()) and name not in ("spec", "json")
    }
    settings = {"map": fields.pop("map")} if "map" in fields else {}
    for setting in fields.pop("settings", ()):
        name, equals, value = setting.partition("=")
        if not equals:
            raise BadInput(f"--set takes NAME=VALUE, not {setting!r}")
        settings[name] = value
    return {**fields, "settings": settings}


def _play(kind: "Kind", flags: dict[str, Any]) -> None:
    from arena.api import runs
    from arena.cli.progress import ProgressDisplay
    from arena.cli.tables import show
    from arena.run.folder import RunFolder
    from arena.spec.models import AbSpec, CampaignSpec
    from arena.spec.reading import read_request

    request = read_request(AbSpec if kind == "ab" else CampaignSpec, flags["spec"], spec_fields(flags))
    command, out = ["arena", *sys.argv[1:]], request.spec.out
    if out is None:
        out = runs.new_folder(request.spec.game, kind)
        request = request._replace(spec=request.spec.model_copy(update={"out": out}))
        command += ["--out", str(out)]
    try:
        with ProgressDisplay(out, may_stop_early=kind == "ab") as display:
            run = runs.run(request, kind, display.update)
    except KeyboardInterrupt:
        resume = f" To resume: {shlex.join(command)}" if RunFolder(out).exists() else ""
        print(f"Interrupted.{resume}", file=sys.stderr)
        raise typer.Exit(130) from None
    show(run, flags["json"])
    if run.failed:
        raise typer.Exit(1)
