"""What one match is played on, from its plan."""

from pathlib import Path
from typing import NamedTuple

from arena.errors import EngineFault
from arena.games.doom import install
from arena.plan import MatchPlan, derive_seed

FREEDOOM_1, FREEDOOM_2 = "freedoom1", "freedoom2"
BUNDLED = {FREEDOOM_1: "freedoom1.wad", FREEDOOM_2: "freedoom2.wad", "arenas": "scenarios/cig_with_unknown.wad"}


class Stage(NamedTuple):
    game_wad: Path
    level_wad: Path
    level: str
    deathmatch: bool
    monsters: bool
    bots: int
    skill: int
    seed: int


def path_of(wad: str) -> Path:
    """`wad` is the name of one that comes with the engine, or an absolute path."""
    return install.folder() / BUNDLED[wad] if wad in BUNDLED else Path(wad)


def level_of(plan: MatchPlan) -> str:
    levels: list[str] = plan.settings["levels_to_learn" if plan.collect else "levels"]
    return levels[derive_seed(plan.seed, "level") % len(levels)]


def stage_of(plan: MatchPlan) -> Stage:
    """Raises EngineFault if this machine does not have the user's WADs as the run began with them."""
    settings = plan.settings
    for name, expected in settings["fingerprints"].items():
        if not Path(name).is_file() or install.fingerprint(Path(name)) != expected:
            raise EngineFault(f"{name} is missing on this machine, or has changed since the run began")
    return Stage(
        path_of(settings["game_wad"]),
        path_of(settings["level_wad"]),
        level_of(plan),
        settings["mode"] == "deathmatch",
        settings["monsters"],
        settings["bots"],
        settings["skill"],
        derive_seed(plan.seed, "dice"),
    )
