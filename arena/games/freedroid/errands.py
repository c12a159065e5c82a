"""Commands that take time. Each does what a player's clicks would, and the engine does all the moving."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

from arena.games.freedroid import layout as at
from arena.games.freedroid.engine import Engine
from arena.games.freedroid.ground import clear_lines
from arena.games.freedroid.scene import Scene
from arena.games.freedroid.screens import Screens
from arena.games.freedroid.world import AT_ELBOW, EXIT_IDS, FIXTURE_IDS, ITEM_IDS, World, place_of
from pilot.rpg import Command, Point
from pilot.rpg.legal import NO_WAY

WALK_PER_FRAME, RUN_PER_FRAME = 2.5 / 20, 5.5 / 20
LOOK_AHEAD = 16
"""Nodes of the route."""
THERE = 0.35
BOT_RADIUS = 0.55
SOON = 3
"""Frames."""
DONE = 0


class GiveUp(Exception):
    """Says why."""


class Errand(ABC):
    patience: ClassVar[int] = 40
    """Frames without progress, after which it is given up."""

    def __init__(self, command: Command, engine: Engine, screens: Screens, world: World) -> None:
        self.command, self._engine, self._screens, self._world = command, engine, screens, world
        self._target = command.target or 0
        self._map = world.scene.key
        self._route: list[Point] = []
        self._planned: tuple[Scene, Point] | None = None
        self._progress: object = None
        self._idle = 0

    def advance(self, frames_passed: int) -> int:
        """Given a fresh reading of the world. Returns the frames until it next needs attention, or DONE."""
        if self._world.scene.key != self._map:
            if self.command.verb == "leave":
                return DONE
            raise GiveUp("the hero has left that map")
        if self._engine.get(at.PARALYSIS, self._world.me).seconds:
            return SOON
        progress = self._measure()
        self._idle, self._progress = (self._idle + frames_passed if progress == self._progress else 0), progress
        frames = self._step()
        if frames and self._idle >= self.patience:
            raise GiveUp("it got nowhere")
        return frames

    @abstractmethod
    def _step(self) -> int: ...

    def _measure(self) -> object:
        return self._world.position

    def _go(self, goal: Point, nodes: int) -> int:
        """Click on the farthest point of the route that lies in a straight line. DONE at its end."""
        world, here = self._world, self._world.position
        if not (self._planned and self._planned[0] is world.scene and math.dist(self._planned[1], goal) < 1):
            self._plan(goal, nodes)
        if len(self._route) == 1 and math.dist(here, self._route[0]) < THERE:
            return DONE
        ahead = self._route[:LOOK_AHEAD]
        clear = clear_lines(world.scene.ground.in_the_way(here, self._route[-1]), here, ahead).nonzero()[0].tolist()
        if self._idle:
            # The engine will not walk to where someone stands, but it finds a short way round by itself.
            bots = [place_of(bot) for _, bot in world.bots().values()]
            free = [
                n for n, point in enumerate(ahead) if all(math.dist(point, bot) > BOT_RADIUS for bot in (*bots, here))
            ]
            if free:
                return self._click(ahead[free[self._idle % len(free)]])
        if clear:
            del self._route[: clear[-1]]
        else:
            self._plan(goal, nodes)
        return self._click(self._route[0])

    def _plan(self, goal: Point, nodes: int) -> None:
        if (route := self._world.paths.flood.route(nodes)) is None:
            raise GiveUp(NO_WAY)
        self._route, self._planned = route, (self._world.scene, goal)

    def _click(self, point: Point) -> int:
        click(self._engine, self._world, point)
        pace = RUN_PER_FRAME if self.command.run else WALK_PER_FRAME
        return max(math.ceil(math.dist(self._world.position, point) / pace), 1)


def click(engine: Engine, world: World, point: Point) -> None:
    engine.set(
        at.HERO,
        world.me,
        goal_x=point.x,
        goal_y=point.y,
        goal_level=world.scene.level,
        foe_id=-1,
        foe=0,
        on_arrival=at.NOTHING_ON_ARRIVAL,
    )


class Walk(Errand):
    def _step(self) -> int:
        assert self.command.point
        goal = Point(*self.command.point)
        return self._go(goal, self._world.paths.spot(goal))


class Leave(Errand):
    def __init__(self, command: Command, engine: Engine, screens: Screens, world: World) -> None:
        super().__init__(command, engine, screens, world)
        self._way = world.scene.ways[self._target - EXIT_IDS]
        self._last = world.position

    def _step(self) -> int:
        """A teleport within the map shows as a jump."""
        here, last, self._last = self._world.position, self._last, self._world.position
        if self._route and math.dist(here, last) > math.dist(last, self._route[0]) + 1:
            return DONE
        frames = self._go(self._way.position, self._way.nodes)
        if not frames and self._idle:
            raise GiveUp("it is closed")
        return frames or self._click(self._route[0])


class Talk(Errand):
    _begun = False

    def _step(self) -> int:
        if not self._begun:
            self._begun = True
            return 1  # the engine crashes if a dialogue opens before its first frame
        if not (found := self._world.bots().get(self._target)):
            raise GiveUp("it is gone")
        address, bot = found
        in_sight, friendly = self._engine.ask(
            [("IsVisible", address + at.BOT_POSITION), ("is_friendly", bot.faction, at.OWN_FACTION)]
        )
        if not friendly:
            raise GiveUp("it has turned hostile")
        if not in_sight:
            return min(self._go(place_of(bot), self._world.paths.spot(place_of(bot))) or SOON, 2 * SOON)
        click(self._engine, self._world, self._world.position)
        self._screens.call("chat_with_droid", address)
        return DONE


class Attack(Errand):
    patience = 200
    _health = math.inf

    def _step(self) -> int:
        engine, world = self._engine, self._world
        if not (found := world.bots().get(self._target)):
            return DONE
        address, bot = found
        self._health, there = min(self._health, bot.health), place_of(bot)
        ranged = any(item.ranged and item.equipped for item in world.belongings.inventory(world.hero))
        obstacles = engine.address("FlyablePassFilter" if ranged else "WalkablePassFilter")
        in_sight, clear = engine.ask(
            [
                ("IsVisible", address + at.BOT_POSITION),
                ("DirectLineColldet", *world.position, *there, world.scene.level, obstacles),
            ]
        )
        if not (in_sight and (clear or math.dist(world.position, there) < 1)):
            return min(self._go(there, world.paths.spot(there)) or SOON, 2 * SOON)
        self._planned = None
        if not ranged and math.dist(world.position, there) < BOT_RADIUS and (room := self._room_to_swing(there)):
            return self._click(room)
        engine.set(
            at.HERO, world.me, goal_x=-1, goal_y=-1, foe_id=bot.id, foe=address, on_arrival=at.NOTHING_ON_ARRIVAL
        )
        return 2 * SOON

    def _room_to_swing(self, foe: Point) -> Point | None:
        """A blow lands at arm's length, so it misses a bot that stands on the hero's toes."""
        world, ground = self._world, self._world.scene.ground
        bots = [place_of(bot) for _, bot in world.bots().values()]
        points = (ground.point(node) for node in ground.nodes_near(foe, 1) if world.paths.flood.crosses(node))
        free = [point for point in points if all(math.dist(point, bot) > BOT_RADIUS for bot in bots)]
        return free[self._idle % len(free)] if free else None

    def _measure(self) -> object:
        return self._world.position, self._health


class PickUp(Errand):
    def _step(self) -> int:
        engine, world = self._engine, self._world
        if not (found := world.floor_items().get(self._target)):
            raise GiveUp("it is gone")
        address, there = found[0], place_of(found[1])
        if not engine.ask([("check_for_items_to_pickup", world.scene.address, self._target - ITEM_IDS)])[0]:
            return self._go(there, world.paths.spot(there)) or self._click(there)
        click(engine, world, world.position)
        if not engine.ask([("try_give_item", address)])[0]:
            raise GiveUp("there is no room for it")
        return DONE


class Operate(Errand):
    """The engine knows which side of an obstacle to use it from, so it takes the last steps itself."""

    _clicked = False

    def _step(self) -> int:
        world, index = self._world, self._target - FIXTURE_IDS
        if not (placed := world.scene.fixtures.get(index)):
            return DONE  # opened or smashed
        if not self._clicked:
            stand = world.scene.stand(index)
            wedged = math.dist(world.position, placed.position) <= AT_ELBOW and world.paths.flood.length(stand) is None
            if not wedged and (frames := self._go(placed.position, stand)):
                return frames
            self._clicked = True
            self._screens.call(placed.fixture.act, world.scene.address, index)
            return SOON
        if world.hero.on_arrival != at.NOTHING_ON_ARRIVAL:
            return SOON
        if placed.fixture.kind == "container":
            raise GiveUp("it cannot be reached from here")
        return DONE


ERRANDS: dict[str, type[Errand]] = {
    "walk": Walk,
    "leave": Leave,
    "talk": Talk,
    "attack": Attack,
    "pick_up": PickUp,
    "search": Operate,
    "use": Operate,
}
