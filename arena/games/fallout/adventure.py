"""One game of Fallout. It runs on the wall clock, so a match's ticks are waited out."""

import io
import time
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PIL import Image

from arena.errors import BadInput, EngineFault
from arena.games.fallout.bridge import Bridge, is_dead
from arena.games.fallout.engine import Engine, Refused
from arena.games.fallout.hexes import tile_at
from arena.games.fallout.installation import Installation
from arena.games.fallout.protocol import ESSENTIAL, PathLength, Setup, View
from arena.games.fallout.slots import Slots
from arena.games.fallout.survey import EXIT_IDS, survey
from arena.games.rpg.adventure import Counters
from arena.games.rpg.game import TICKS_PER_SECOND, RolePlaying
from arena.plan import derive_seed
from pilot.picture import Picture
from pilot.rpg import START_SLOT, Answer, Command, Observation, Point

FIRST_FLOOR_BUTTON = 500
Call = tuple[str, dict[str, Any]]


class FalloutAdventure:
    over = False

    def __init__(self, setup: Setup, seed: int, patience: float, folder: Path) -> None:
        self._turbo, self._seed = setup.turbo, seed
        self._counters = Counters(0, 0, 0)
        self._doing: Command | None = None
        self._given_up: Answer | None = None
        self._claimed_level, self._choosing_perk = 1, False
        self._view: View
        self._slots = _stage(setup, folder)
        # The engine indexes loose files as it starts, and would miss a save that came later.
        with self._slots.lending_start() as slot:
            engine = Engine(setup, folder, patience)
            self.close = engine.close
            try:
                self.bridge = Bridge(engine)
                if lacking := [tool for tool in ESSENTIAL if tool not in self.bridge.tools]:
                    raise engine.fault(f"has a bridge that lacks the calls {', '.join(lacking)}")
                self._load(slot)
            except BaseException:
                self.close()
                raise

    @property
    def dead(self) -> bool:
        return is_dead(self._view)

    def counters(self) -> Counters:
        return self._counters

    def survey(self) -> Observation:
        """The bridge takes one call at a time, so while a command runs the last observation stands."""
        if not self._doing:
            self._seen = survey(self.bridge, self._view, self._claimed_level)
        seen = replace(
            self._seen,
            hero=replace(self._seen.hero, doing=self._doing),
            messages=self.bridge.messages,
            answer=self._given_up,
        )
        self.bridge.messages, self._given_up = [], None
        return seen

    def board(self) -> None:
        return None

    def perform(self, command: Command) -> Answer:
        if self._doing:
            return Answer(command, None if command == self._doing else f"{self._doing.verb} is still under way")
        if command.point and tile_at(Point(*command.point)) is None:
            return Answer(command, "that is not on the map")
        tool, arguments = self._call_for(command)
        if command.verb == "query_path":
            return Answer(command, path=self.bridge.read(tool, PathLength, **arguments).length)
        if command.verb in ("claim_level", "raise_skill", "choose_perk"):
            self._claimed_level = self._seen.hero.level
        self.bridge.begin(tool, **arguments)
        self._doing = command
        return Answer(command)

    def play(self, ticks: int) -> None:
        seconds = ticks / TICKS_PER_SECOND / self._turbo
        until = time.monotonic() + seconds
        if self._finish(seconds):
            time.sleep(max(until - time.monotonic(), 0))
            self._view = self.bridge.settle(self._choosing_perk)

    def save(self, slot: int) -> None:
        saves, failed_saves, loads = self._counters
        before = self._slots.written_at(slot)
        if not self._doing and (view := self.bridge.view()).mode in ("map", "combat") and not is_dead(view):
            self.bridge.save(slot, occupied=before is not None)
            self._view = self.bridge.settle()
        worked = self._slots.written_at(slot) not in (None, before)
        self._counters = Counters(saves + worked, failed_saves + (not worked), loads)

    def load(self, slot: int) -> None:
        while not self._finish(1):
            pass
        self._counters = self._counters._replace(loads=self._counters.loads + 1)
        if slot == START_SLOT:
            with self._slots.lending_start() as lent:
                self._load(lent)
        else:
            self._load(slot)

    def picture(self) -> Picture | None:
        if self._doing or "look" not in self.bridge.tools:
            return None
        result, camera = self.bridge.call("look"), RolePlaying.camera
        self.bridge.view_in(result)
        if not (png := next((each.data for each in result.content if each.type == "image"), None)):
            return None
        image = Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB").resize((camera.width, camera.height))
        return Picture(camera.width, camera.height, image.tobytes())

    def _load(self, slot: int) -> None:
        self._view = self.bridge.load(slot)
        self._claimed_level, self._choosing_perk = 1, False
        if "seed" in self.bridge.tools:
            self.bridge.call("seed", seed=derive_seed(self._seed, "load", self._counters.loads) or 1)

    def _finish(self, seconds: float) -> bool:
        """Whether the bridge is free, after waiting at most so long for the command under way."""
        if self._doing:
            try:
                if not (view := self.bridge.outcome(seconds)):
                    return False
                # Two perks ask a second question, which the pilot answers as it did the first.
                self._choosing_perk = self._doing.verb == "choose_perk" and view.mode == "perk_choice"
            except Refused as reason:
                self._given_up = Answer(self._doing, str(reason))
            self._doing = None
        return True

    def _call_for(self, command: Command) -> Call:
        target, seen, mode = command.target, self._seen, self._view.mode
        tile = tile_at(Point(*command.point)) if command.point else (target or 0) - EXIT_IDS
        calls: dict[str, Call] = {
            "walk": ("walk_to", {"tile": tile, "run": command.run}),
            "leave": ("walk_to", {"tile": tile, "run": command.run}),
            "query_path": ("path", {"tile": tile}),
            "attack": ("attack", {"target": target, "repeat": False, "end_turn": False}),
            "talk": ("talk", {"target": target}),
            "reply": ("key", {"keys": [str(command.number)]}),
            "use": ("use", {"target": target}),
            "pick_up": ("pick_up", {"target": target}),
            "search": ("loot", {"target": target, "take_all": True}),
            "equip": ("equip", {"item": target}),
            "heal": ("use_item", {"item": target}),
            "end_turn": ("end_turn", {}),
            "travel": ("travel", {"to": command.name}),
            "enter": ("enter", {"place": command.name} if mode == "town_map" else {}),
            "claim_level": ("key", {"keys": ["c"]}),
            "raise_skill": ("raise_skill", {"skill": command.name, "points": 1}),
            "choose_perk": ("choose_perk", {"name": command.name}),
        }
        attack = self._view.combat.attack if self._view.combat else None
        if attack and attack.ammo_capacity and not attack.ammo and "reload" in self.bridge.tools:
            calls["attack"] = ("reload", {})
        if any(item.id == target for item in seen.inventory):
            calls["use"] = calls["heal"]
        if mode == "elevator":
            calls["reply"] = ("press", {"codes": [FIRST_FLOOR_BUTTON + (command.number or 1) - 1]})
        elif "choose" in self.bridge.tools:
            calls["reply"] = ("choose", {"option": command.number})
        return calls[command.verb]


def _stage(setup: Setup, folder: Path) -> Slots:
    try:
        installation = Installation(Path(setup.installation))
        if installation.fingerprint(setup.slot) != setup.save:
            raise BadInput(f"slot {setup.slot} of {setup.installation} is not the save that the run began with")
        installation.stage(folder / "game")
        return Slots(installation.starting_save(setup.slot), folder / "start", folder / "game")
    except (BadInput, OSError) as error:
        raise EngineFault(f"Fallout cannot be staged: {error}") from None
