"""Lists the enemies, pickups and closed doors near the player, through walls."""

import math
from collections.abc import Sequence

import vizdoom

from arena.games.doom import sights
from arena.games.doom.kinds import DOOR, DOORS, KINDS, OTHER_MONSTER, Kind
from arena.games.doom.maps import Map
from arena.games.doom.sights import Blip, Eyepoint
from pilot.shooter import Heights, Thing
from pilot.shooter.physics import TICS_PER_SECOND

ENEMY_RANGE, PICKUP_RANGE, DOOR_RANGE = 1000.0, 500.0, 500.0
MOST_OF_EACH = 24
"""Of enemies, and of everything else, only the nearest are listed."""
DOOR_IDS = 1 << 30
"""A door's id is this plus its line's index."""
BEFORE_DOOR = 1.0
"""A door's centre stands off its line, so that a ray to it does not end inside it."""


class Radar:
    """`present` holds the id and kind of every pickup in the level, in range or not."""

    def __init__(self, map: Map) -> None:
        self._level = map.level
        self._kinds: dict[str, Kind | None] = dict(KINDS)
        self._doors = []
        for index, texture in map.panels.items():
            line = map.level.lines[index]
            dx, dy = line.x2 - line.x1, line.y2 - line.y1
            if (length := math.hypot(dx, dy)) >= DOOR.width:
                x = (line.x1 + line.x2) / 2 + BEFORE_DOOR * dy / length
                y = (line.y1 + line.y2) / 2 - BEFORE_DOOR * dx / length
                self._doors.append((DOOR_IDS + index, DOORS.get(texture, DOOR), x, y, line))
        self.present: dict[int, Kind] = {}

    def sweep(self, objects: Sequence[vizdoom.Object], eye: Eyepoint, heights: Heights) -> list[Blip]:
        """Nearest first."""
        enemies, others = [], []
        self.present, kinds = {}, self._kinds
        for one in objects:
            if (name := one.name) not in kinds:
                kinds[name] = OTHER_MONSTER if one.category == "Monster" and not name.startswith("Dead") else None
            if (kind := kinds[name]) is None:
                continue
            x, y = one.position_x, one.position_y
            distance = math.hypot(x - eye.x, y - eye.y)
            if kind.role != "enemy":
                self.present[id := one.id] = kind
                if distance <= PICKUP_RANGE:
                    others.append((distance, Blip(id, kind, x, y, one.position_z + kind.middle)))
            elif distance <= ENEMY_RANGE and one.category != "Self":
                vx, vy = one.velocity_x, one.velocity_y
                enemies.append((distance, Blip(one.id, kind, x, y, one.position_z + kind.middle, vx, vy)))
        for id, kind, x, y, line in self._doors:
            if (distance := math.hypot(x - eye.x, y - eye.y)) <= DOOR_RANGE and line.faces(eye.x, eye.y):
                bottom, top = heights.opening(line)
                if top <= bottom and heights.ceilings[line.front] >= bottom + DOOR.top:
                    others.append((distance, Blip(id, kind, x, y, bottom + kind.middle, line=line)))
        return [blip for _, blip in sorted(sorted(enemies)[:MOST_OF_EACH] + sorted(others)[:MOST_OF_EACH])]

    def things(self, blips: list[Blip], eye: Eyepoint, heights: Heights) -> list[Thing]:
        rays = self._level.clear(heights, eye[:3], [blip[2:5] for blip in blips])
        return [
            Thing(
                blip.id,
                blip.kind.role,
                blip.kind.name,
                blip.x,
                blip.y,
                blip.z,
                blip.vx * TICS_PER_SECOND,
                blip.vy * TICS_PER_SECOND,
                blip.kind.width / 2,
                sights.on_screen(eye, blip),
                clear,
            )
            for blip, clear in zip(blips, rays, strict=True)
        ]
