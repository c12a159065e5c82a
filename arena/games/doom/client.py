"""The one seat of a match. It runs the whole game, and reports each turn to the host."""

import math
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from arena.errors import EngineFault
from arena.games.doom import sights
from arena.games.doom.controls import Controls
from arena.games.doom.engine import Engine
from arena.games.doom.kinds import OBSTACLES, SHADOW
from arena.games.doom.ledger import Ledger
from arena.games.doom.lighting import Lighting
from arena.games.doom.maps import read_map
from arena.games.doom.radar import Radar
from arena.games.doom.record import scene_of, state_of
from arena.games.doom.sights import Eyepoint
from arena.games.doom.stage import stage_of
from arena.games.doom.view import ScreenView
from arena.games.doom.wad import Wad
from arena.games.interface import Aim
from arena.games.solo import Report
from arena.plan import MatchPlan
from eye.claims import Claim, Rect, Verdict
from pilot.picture import Picture
from pilot.shooter import Action, Heights, Observation, Player, confirm
from pilot.shooter.physics import TICS_PER_SECOND
from pilot.shooter.types import SLOTS

KEY_COLOURS = ("blue", "red", "yellow")
REACH = 100.0
"""A pickup this near that is gone at the next turn was taken by the player."""

_encode = msgspec.msgpack.Encoder().encode


class DoomClient:
    def __init__(self, plan: MatchPlan, folder: Path) -> None:
        stage = stage_of(plan)
        found = read_map(Wad(stage.level_wad), stage.level)
        self._interval = plan.seats[0].pilot.decide_every / TICS_PER_SECOND
        self._radar, self._ledger, self._controls = Radar(found), Ledger(), Controls()
        self._lighting = Lighting(found)
        self._starting_keys = list(KEY_COLOURS) if stage.deathmatch else []
        self._tic, self._life, self._keys = 0, 0, self._starting_keys
        self._heights = Heights([], [])
        self._engine = Engine(stage, folder, plan.limits.engine)
        try:
            self._read(self._engine.state(), self._engine.variables())
        except EngineFault:
            self.close()
            raise
        obstacles = [(one.position_x, one.position_y) for one in self._state.objects if one.category in OBSTACLES]
        self._level = replace(found.level, obstacles=obstacles)
        self.greeting = self._report(scene=scene_of(self._level))

    def sync(self, message: bytes) -> list[Aim]:
        return []

    def claims(self) -> list[Claim]:
        if not self._me.alive:
            return []
        return [self._claim(thing.id) for thing in self._things if thing.on_screen]

    def outline(self, id: int) -> Rect | None:
        box = sights.box(self._eye, self._blips[id])
        return box and sights.outline(box)

    def look(self, rect: Rect) -> ScreenView:
        """The engine cannot report its state without drawing it, so this only hands the picture over."""
        return ScreenView(self._state, self._eye, self._blips)

    def observe(self, verdicts: dict[int, Verdict], picture: Picture | None) -> Observation:
        if verdicts:
            self._ledger.sight(self._things, confirm(self._things, verdicts))
        time, things = self._tic / TICS_PER_SECOND, list(self._things)
        return Observation(
            time, self._interval, self._life, self._me, things, verdicts, self._level, self._heights, picture
        )

    def aim(self, action: Action) -> Aim | None:
        """The intended enemy if it is on screen; else the one on screen that is nearest the gun line."""
        me = self._me
        if not self._controls.fires(action, me):
            return None
        enemies = [thing for thing in self._things if thing.role == "enemy" and thing.on_screen]
        named = [thing for thing in enemies if thing.id == action.target]
        target = min(named or enemies, key=lambda thing: abs(me.turn_to(thing.x, thing.y)), default=None)
        if target is None:
            return Aim(None)
        return Aim(target.id, target.seen if self._claim(target.id).flags else None)

    def act(self, action: Action | None, hold_fire: bool) -> None:
        self._ledger.decide(self._tic / TICS_PER_SECOND, self._me, action)
        self._controls.set(action or Action(), self._me, hold_fire)

    def finish(self, ticks: int) -> bytes:
        was, things = self._me, self._things
        if kills := self._engine.play(self._controls.take(), ticks):
            self._ledger.note("kill", "kills", kills)
        self._tic += ticks
        state, variables = self._engine.state(), self._engine.variables()
        self._ledger.read_counters(variables)
        if variables["DEAD"] and was.alive:
            self._ledger.note("death", "deaths")
        if state is None and not variables["DEAD"]:
            self._ledger.note("exit", "exits")
            return self._report(over=True)
        reborn = state is None or not (was.alive or variables["DEAD"])
        if state is None:
            self._engine.restart()
            state, variables = self._engine.state(), self._engine.variables()
            self._ledger.read_counters(variables)
        if reborn:
            self._life, self._keys = self._life + 1, self._starting_keys
        self._read(state, variables)
        for thing in () if reborn else things:
            gone = thing.role not in ("enemy", "door") and thing.id not in self._radar.present
            if gone and self._me.distance_to(thing.x, thing.y) < REACH:
                self._ledger.note("pickup", "pickups", kind=thing.kind)
                if thing.role == "key":
                    self._keys = sorted({*self._keys, thing.kind.split()[0]})
        return self._report()

    def close(self) -> None:
        self._engine.close()

    def _claim(self, id: int) -> Claim:
        return sights.claim(self._eye, self._blips[id], self._lighting, self._shadows)

    def _read(self, state: Any, variables: dict[str, float]) -> None:
        if state is None:
            raise EngineFault("the level ended as soon as it began")
        sectors = state.sectors
        heights = Heights([one.floor_height for one in sectors], [one.ceiling_height for one in sectors])
        if heights != self._heights:
            self._heights = heights
        self._state, self._me = state, self._player(variables)
        me = self._me
        self._eye = Eyepoint(me.x, me.y, variables["CAMERA_POSITION_Z"], math.cos(me.heading), math.sin(me.heading))
        blips = self._radar.sweep(state.objects, self._eye, heights)
        self._blips, self._things = {blip.id: blip for blip in blips}, self._radar.things(blips, self._eye, heights)
        self._shadows = [blip for blip in blips if blip.kind is SHADOW]
        self._ledger.stand(me)

    def _player(self, variables: dict[str, float]) -> Player:
        return Player(
            alive=not variables["DEAD"],
            x=variables["POSITION_X"],
            y=variables["POSITION_Y"],
            z=variables["POSITION_Z"],
            heading=math.radians(variables["ANGLE"]),
            vx=variables["VELOCITY_X"] * TICS_PER_SECOND,
            vy=variables["VELOCITY_Y"] * TICS_PER_SECOND,
            health=int(variables["HEALTH"]),
            armour=int(variables["ARMOR"]),
            weapon=int(variables["SELECTED_WEAPON"]),
            ready=bool(variables["ATTACK_READY"]),
            weapons={slot: int(variables[f"AMMO{slot}"]) for slot in SLOTS if variables[f"WEAPON{slot}"]},
            keys=self._keys,
            damage_dealt=self._ledger.total("damage_dealt"),
        )

    def _report(self, over: bool = False, scene: Any = None) -> bytes:
        """The depth buffer stands for all that the state leaves out and the player could see, such as doors."""
        unrecorded = np.ascontiguousarray(self._state.depth_buffer[::16, ::16]).tobytes()
        return _encode(Report(state_of(self._me, self._things), self._ledger.close_turn(), unrecorded, over, scene))
