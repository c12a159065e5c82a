"""FreedroidRPG's entry in the registry."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.games.freedroid import install
from arena.games.interface import Problem
from arena.games.rpg.game import RolePlaying
from arena.plan import MatchPlan

if TYPE_CHECKING:
    from arena.games.rpg.adventure import Adventure
    from pilot.rpg.books import Book


class Freedroid(RolePlaying):
    name = "freedroid"
    seat_megabytes = 400
    packages = install.PACKAGES

    def settings_model(self) -> Any:
        from arena.games.freedroid.settings import Settings

        return Settings

    def resolve(self, settings: Any, teams: list[str]) -> dict[str, Any]:
        return dict(settings.resolve())

    def books(self) -> "Mapping[str, Callable[[], Book]]":
        from arena.games.freedroid.books import manual, walkthrough

        return {"manual": manual, "walkthrough": walkthrough}

    def problems(self) -> list[Problem]:
        return install.problems()

    def prepare(self) -> dict[str, str]:
        return install.prepare()

    def adventure(self, plan: MatchPlan, folder: Path) -> "Adventure":
        from arena.games.freedroid.adventure import FreedroidAdventure

        return FreedroidAdventure(plan, folder)
