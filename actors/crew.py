"""The coordinator's hold on a node's actors."""

import asyncio
import time
from collections.abc import Awaitable, Mapping
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from actors.attempt import Attempt, Site
from actors.eye import EyeActor
from actors.host import HostActor
from actors.keeper import KeeperActor
from actors.referee import RefereeActor
from actors.seat import SeatActor
from arena.blackbox.summary import Summary
from arena.errors import EngineFault
from arena.guests.snapshot import Files
from arena.run.record import RunRecord


def spawn(actor: type, node_id: str, *arguments: Any) -> Any:
    """Actors ask Ray for no cores, since those of a match take turns: the coordinator counts cores itself."""
    placement = NodeAffinitySchedulingStrategy(node_id, soft=False)
    return ray.remote(actor).options(num_cpus=0, scheduling_strategy=placement).remote(*arguments)


async def named(who: str, work: Awaitable[Any]) -> Any:
    """Whatever goes wrong with an actor comes out as an EngineFault."""
    try:
        return await work
    except RayTaskError as error:
        if isinstance(error.cause, EngineFault):
            raise error.cause from None
        raise EngineFault(f"{who} failed: {error.cause}\n{error.traceback_str}") from None
    except RayError:
        raise EngineFault(f"{who} was lost") from None


class Node:
    """A machine with its keeper and its eye."""

    site: Site

    def __init__(self, node_id: str, run: RunRecord) -> None:
        self.id, self._run = node_id, run
        self._keeper = spawn(KeeperActor, node_id)
        self._eye = spawn(EyeActor, node_id) if run.eyes else None
        self._serving: asyncio.Future[Any] | None = None
        self._opening = asyncio.Lock()

    async def prepare(self, inputs: Files) -> None:
        self.site = await named("the keeper", self._keeper.prepare.remote(self._run.game, inputs))

    async def open_eye(self) -> asyncio.Future[Any]:
        """Starts the eye, anew if it was lost. The future fails when it is lost again."""
        async with self._opening:
            if self._serving is None or self._serving.done():
                if self._serving and self._eye:
                    ray.kill(self._eye)
                    self._eye = spawn(EyeActor, self.id)
                self._serving = asyncio.get_running_loop().create_future()
                if self._eye:
                    opened = self._eye.open.remote(self.site, self._run.eyes, self._run.limits)
                    self._serving = asyncio.ensure_future(self._serve(opened))
            return self._serving

    async def _serve(self, opened: Awaitable[None]) -> None:
        assert self._eye
        await named("the eye", opened)
        await named("the eye", self._eye.serve.remote())

    async def collect(self, attempt: Attempt) -> Files:
        files: Files = await named("the keeper", self._keeper.collect.remote(attempt))
        return files


class Crew:
    """The actors that play one match at a time on a node. After a fault, none of them is trusted again."""

    def __init__(self, node: Node, seats: int) -> None:
        self.node = node
        self._host, self._referee = spawn(HostActor, node.id), spawn(RefereeActor, node.id)
        self._seats = [spawn(SeatActor, node.id) for _ in range(seats)]

    async def play(
        self, attempt: Attempt, stalls: list[int], coordinator: Any, heard: Mapping[int, float]
    ) -> tuple[Summary, str]:
        """`heard` holds the time of each attempt's last heartbeat."""
        count = len(attempt.plan.seats)
        self._seats += [spawn(SeatActor, self.node.id) for _ in range(count - len(self._seats))]
        eye = await self.node.open_eye()
        work = asyncio.gather(
            named("the referee", self._referee.play.remote(attempt)),
            named("the host", self._host.play.remote(attempt, coordinator)),
            *(named(f"seat {i}", self._seats[i].play.remote(attempt, i, stalls)) for i in range(count)),
        )
        started = time.monotonic()
        try:
            while not work.done():
                await asyncio.wait([work, eye], timeout=1, return_when=asyncio.FIRST_COMPLETED)
                if eye.done():
                    eye.result()
                last = heard.get(attempt.number)
                deadline = started + attempt.start_patience if last is None else last + attempt.turn_patience
                if time.monotonic() > deadline + attempt.plan.limits.engine:
                    raise EngineFault("the host or the referee has stopped")
            outcome: tuple[Summary, str] = work.result()[0]
            return outcome
        finally:
            work.cancel()

    def dismiss(self) -> None:
        for actor in (self._host, self._referee, *self._seats):
            ray.kill(actor)
