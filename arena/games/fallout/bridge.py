"""The bridge's tools, and the game's own keys for what the bridge cannot do."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from arena.games.fallout.engine import RETRY_SECONDS, Engine, Refused
from arena.games.fallout.protocol import NEEDS, Result, View

T = TypeVar("T")

PLAYING = ("map", "combat", "dialog", "elevator", "world_map", "town_map")
"""The modes in which the pilot decides."""
CLOSING_KEYS = {"character": "return", "other": "space"}
"""Any other screen closes with escape."""


def is_dead(view: View) -> bool:
    """However a game is lost, it ends in the main menu."""
    return view.mode == "main_menu" or (view.player is not None and view.player.hp <= 0)


class Bridge:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.tools = {tool.name for tool in engine.ask(op="list").tools if tool.fits}
        self.offers = [name for name, tools in NEEDS.items() if self.tools.issuperset(tools)]
        self.messages: list[str] = []

    def read(self, tool: str, kind: type[T], **arguments: Any) -> T:
        """For a tool that has no reason to refuse."""
        found: T = self._engine.parse(self._text(self.call(tool, **arguments)), kind)
        return found

    def call(self, tool: str, **arguments: Any) -> Result:
        try:
            return self._engine.ask(op="call", tool=tool, args=arguments)
        except Refused as reason:
            raise self._engine.fault(f"refused {tool}: {reason}") from None

    def begin(self, tool: str, **arguments: Any) -> None:
        self._engine.send(op="call", tool=tool, args=arguments)

    def outcome(self, seconds: float) -> View | None:
        """Of the call that was begun, if it ends in time. Raises Refused."""
        result = self._engine.receive(seconds)
        return self.view_in(result) if result else None

    def view_in(self, result: Result) -> View:
        """Each of the game's messages is handed over only once."""
        view: View = self._engine.parse(self._text(result), View)
        self.messages += view.messages + ([view.note] if view.note else [])
        return view

    def view(self) -> View:
        return self.view_in(self.call("state"))

    def keys(self, *keys: str) -> View:
        return self.view_in(self.call("key", keys=keys))

    def wait_for(self, what: str, arrived: Callable[[View], bool], closing_screens: bool = False) -> View:
        deadline = time.monotonic() + self._engine.patience
        while not arrived(view := self.view()):
            if time.monotonic() > deadline:
                raise self._engine.fault(f"did not come to {what}, but stayed in the mode {view.mode}")
            if closing_screens and view.mode not in PLAYING:
                self.keys(CLOSING_KEYS.get(view.mode, "escape"))
            else:
                time.sleep(RETRY_SECONDS)
        return view

    def settle(self, choosing_perk: bool = False) -> View:
        """Close every screen that is not the pilot's to answer."""
        modes = (*PLAYING, "perk_choice") if choosing_perk else PLAYING
        return self.wait_for("the game", lambda view: view.mode in modes or is_dead(view), closing_screens=True)

    def load(self, slot: int) -> View:
        """From the opening films, the main menu, a death or the map."""

        def can_load(view: View) -> bool:
            in_charge = view.mode == "map" or (view.combat is not None and view.combat.your_turn)
            return view.mode == "main_menu" or (in_charge and not is_dead(view))

        view = self.wait_for("a place to load from", can_load, closing_screens=True)
        self.keys("l" if view.mode == "main_menu" else "f5")
        self._pick_slot("load", slot, returns=1)
        return self.wait_for("the loaded game", lambda view: view.mode in PLAYING and view.player is not None)

    def save(self, slot: int, occupied: bool) -> None:
        """Return picks the slot, agrees to overwrite it, and takes the description as it stands."""
        self.keys("f4")
        self._pick_slot("save", slot, returns=2 + occupied)

    def _pick_slot(self, screen: str, slot: int, returns: int) -> None:
        self.wait_for(f"the {screen} screen", lambda view: view.mode == screen)
        self.keys("home", *["down"] * (slot - 1), *["return"] * returns)

    def _text(self, result: Result) -> str:
        return next((each.text for each in result.content if each.type == "text"), "")
