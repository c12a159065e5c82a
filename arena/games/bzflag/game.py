"""BZFlag's entry in the registry."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

from arena.games.bzflag import install
from arena.games.bzflag.constants import CAMERA, TICKS_PER_SECOND
from arena.games.display import Display
from arena.games.interface import Client, Game, Metric, Problem, Server, Teacher
from arena.games.metrics import KILL_SHARE
from arena.plan import NATIVE, MatchPlan, derive_seed
from pilot.tank import Action, Observation


def win(scores: Mapping[str, float]) -> float:
    return (scores["kills"] > scores["deaths"]) - (scores["kills"] < scores["deaths"])


class BZFlag(Game):
    name = "bzflag"
    ticks_per_second = TICKS_PER_SECOND
    look_every = 3
    camera = CAMERA
    seat_range = (2, 32)
    seat_megabytes = 260
    default_seats = 6
    default_teams = MappingProxyType({"red": "rules", "blue": NATIVE})
    pilots = MappingProxyType(
        {
            "rules": "pilot.tank.rules:Rules",
            "radar": "pilot.tank.radar:Radar",
            "llm": "pilot.tank.llm:Llm",
            NATIVE: None,
        }
    )
    scores = ("kills", "deaths")
    metrics = MappingProxyType(
        {
            "kill_share": KILL_SHARE,
            "win": Metric(win, -1, 1, "1 for more kills than deaths, -1 for fewer"),
        }
    )
    eye = Path(__file__).with_name("eye.json")
    packages = install.PACKAGES
    services = MappingProxyType({"bzflag-server": "bzflag.service"})

    def types(self) -> tuple[type, type]:
        return Observation, Action

    def settings_model(self) -> Any:
        from arena.games.bzflag.settings import Settings

        return Settings

    def resolve(self, settings: Any, teams: list[str]) -> dict[str, Any]:
        return dict(settings.resolve(teams))

    def map_name(self, plan: MatchPlan) -> str:
        own = plan.settings["map"]
        return f"own map {derive_seed(own)}" if own else super().map_name(plan)

    def problems(self) -> list[Problem]:
        return install.problems()

    def prepare(self) -> dict[str, str]:
        return install.prepare()

    def display(self) -> type[Display]:
        from arena.games.bzflag.display import TankDisplay

        return TankDisplay

    def server(self, plan: MatchPlan, folder: Path) -> Server:
        from arena.games.bzflag.server import TankServer

        return TankServer(plan, folder)

    def client(self, plan: MatchPlan, seat: int, folder: Path) -> Client:
        from arena.games.bzflag.client import TankClient

        return TankClient(plan, seat, folder)

    def teacher(self) -> Teacher:
        from arena.games.bzflag.teacher import DepthTeacher

        return DepthTeacher()
