"""What the black box keeps of a match's level and of each turn. Lengths are whole map units."""

from typing import Any

from pilot.shooter import Level, Player, Thing
from pilot.shooter.level import NO_SECTOR


def scene_of(level: Level) -> dict[str, Any]:
    """Each wall and door is x1, y1, x2, y2."""
    walls, doors = [], []
    for line in level.lines:
        ends = round(line.x1), round(line.y1), round(line.x2), round(line.y2)
        if line.use == "door":
            doors.append(ends)
        elif line.back == NO_SECTOR or line.blocks:
            walls.append(ends)
    return {"level": level.name, "walls": walls, "doors": doors}


def state_of(me: Player, things: list[Thing]) -> dict[str, Any]:
    """Each thing on the radar is its id, role, kind, x, y, and whether the map's ray reaches it."""
    return {"me": me, "things": [(one.id, one.role, one.kind, round(one.x), round(one.y), one.seen) for one in things]}
