"""FreedroidRPG's entry in the registry."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.games.freedroid import install
from arena.games.interface import Problem
from arena.games.rpg.game import RolePlaying
from arena.plan import MatchPlan

if TYPE_CHECKING:
    from arena.games.rpg.adventure import Adventure


class Freedroid(RolePlaying):
    name = "freedroid"
    seat_megabytes = 400
    packages = install.PACKAGES

    def settings_model(self) -> Any:
        from arena.games.freedroid.settings import Settings

        return Settings

    def resolve(self, settings: Any, teams: list[str]) -> dict[str, Any]:
        return dict(settings.resolve())

    def problems(self) -> list[Problem]:
        return install.problems()

    def prepare(self) -> dict[str, str]:
        return install.prepare()

    def adventure(self, plan: MatchPlan, folder: Path) -> "Adventure":
        from arena.games.freedroid.adventure import FreedroidAdventure

        return FreedroidAdventure(plan, folder)
