"""BZFlag from above, in words and in columns."""

import math
from typing import Any

import msgspec

from arena.games.display import Board, Caption, Column, Display, Drawing, Piece, Shape
from pilot.tank.physics import HIT_RADIUS
from pilot.tank.world import Obstacle, World


class TankDisplay(Display):
    noun = "tank"
    unit = "m"
    piece_radius = HIT_RADIUS
    trigger_columns = (
        Column("x", float, "The tank's place, in metres east of the map's centre."),
        Column("y", float, "The same, to the north."),
        Column("heading", float, "Radians anticlockwise from east."),
        Column("target_x", float, "The target's place."),
        Column("target_y", float, "The same, to the north."),
        Column("target_range", float, "Metres from the tank to the target, on the level."),
    )

    def draw(self, state: Any) -> Drawing:
        pieces = [
            Piece(tank["id"], "player", tank["x"], tank["y"], tank["heading"], tank["id"], "", tank["alive"])
            for tank in state["tanks"]
        ]
        for shot in state["shots"]:
            heading = math.atan2(shot["vy"], shot["vx"])
            pieces.append(Piece(shot["owner"], "shot", shot["x"], shot["y"], heading, shot["owner"]))
        return Drawing(pieces)

    def board(self, name: str) -> Board:
        world = msgspec.convert(self.scene["world"], World)
        half = world.size / 2
        return Board((-half, -half, half, half), [_footprint(obstacle) for obstacle in world.obstacles])

    def caption(self, name: str, data: dict[str, Any], scores: list[tuple[int, str, float]]) -> Caption | None:
        if name != "kill":
            return None
        if data["killer"] is None:
            return Caption(f"tank {data['victim']} died", data["victim"])
        return Caption(f"tank {data['killer']} killed tank {data['victim']}", data["killer"], "kill")

    def trigger_values(self, state: Any, seat: int, target: int | None) -> tuple[Any, ...]:
        me = state["tanks"][seat]
        if target is None:
            return me["x"], me["y"], me["heading"], None, None, None
        x, y = state["tanks"][target]["x"], state["tanks"][target]["y"]
        return me["x"], me["y"], me["heading"], x, y, math.hypot(x - me["x"], y - me["y"])


def _footprint(obstacle: Obstacle) -> Shape:
    cos, sin = math.cos(obstacle.rotation), math.sin(obstacle.rotation)
    along, across = max(obstacle.half_x, obstacle.border / 2), obstacle.half_y + obstacle.border
    corners = [
        (obstacle.x + ahead * cos - aside * sin, obstacle.y + ahead * sin + aside * cos)
        for ahead, aside in ((along, across), (-along, across), (-along, -across), (along, -across))
    ]
    if obstacle.kind == "teleporter":
        return Shape("zone", corners)
    return Shape("solid" if obstacle.kind == "box" and obstacle.z <= 0 else "low", corners)
