"""The actor that keeps every core playing a run's matches until its agenda is over."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ray

from actors.attempt import Attempt
from actors.crew import Crew, Node
from arena.errors import EngineFault
from arena.guests.snapshot import Files
from arena.plan import MatchPlan
from arena.run.agenda import Agenda
from arena.run.folder import RunFolder
from arena.run.progress import Progress
from arena.run.schedule import plan_match


class CoordinatorActor:
    def __init__(self, folder: Path) -> None:
        self._folder = RunFolder(folder)
        self._agenda = Agenda(self._folder)
        self._numbers = itertools.count(1)
        self._playing: dict[int, tuple[MatchPlan, int]] = {}
        self._heard: dict[int, float] = {}
        self._notices: list[str] = []
        self._changed = asyncio.Condition()

    async def play(self, jobs: int | None) -> None:
        inputs = self._folder.input_files()
        cores = {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]}
        places = [node for turn in range(max(cores.values())) for node, count in cores.items() if turn < count]
        places = places[: min(jobs or len(places), self._agenda.waiting)]
        work: asyncio.Future[Any] = asyncio.gather(
            *(self._use_node(node, places.count(node), inputs) for node in set(places))
        )
        over = asyncio.ensure_future(self._until(lambda: self._agenda.over))
        for finished in (await asyncio.wait([work, over], return_when=asyncio.FIRST_COMPLETED))[0]:
            finished.result()
        work.cancel()

    async def heartbeat(self, attempt: int, tick: int) -> None:
        if attempt in self._playing:
            self._heard[attempt] = time.monotonic()
            self._playing[attempt] = self._playing[attempt][0], tick

    async def progress(self) -> Progress:
        notices, self._notices = self._notices, []
        playing = {plan.id: tick / plan.ticks for plan, tick in self._playing.values()}
        return Progress(len(self._agenda.results), self._agenda.run.matches, playing, notices, self._agenda.over)

    async def _until(self, condition: Callable[[], object]) -> None:
        async with self._changed:
            await self._changed.wait_for(condition)

    async def _use_node(self, node_id: str, slots: int, inputs: Files) -> None:
        node = Node(node_id, self._agenda.run)
        crews = [Crew(node, len(plan_match(self._agenda.run, 1).seats)) for _ in range(slots)]
        await node.prepare(inputs)
        await asyncio.gather(*map(self._use_slot, crews))

    async def _use_slot(self, crew: Crew) -> None:
        while True:
            await self._until(lambda: self._agenda.waiting)
            plan = self._agenda.take()
            if not await self._attempt(crew, Attempt(plan, crew.node.site, next(self._numbers))):
                crew = Crew(crew.node, len(plan.seats))
            async with self._changed:
                self._changed.notify_all()

    async def _attempt(self, crew: Crew, attempt: Attempt) -> bool:
        """Whether it counted. If not, the crew is dismissed."""
        plan, agenda, started = attempt.plan, self._agenda, time.monotonic()
        self._playing[attempt.number] = plan, 0
        me, files = ray.get_runtime_context().current_actor, None
        try:
            summary, checksum = await crew.play(attempt, agenda.stalls(plan.id), me, self._heard)
            files = await crew.node.collect(attempt)
            agenda.commit(plan, attempt.site.name, time.monotonic() - started, summary, checksum, files)
        except EngineFault as fault:
            crew.dismiss()
            with contextlib.suppress(EngineFault):
                files = files or await crew.node.collect(attempt)
            agenda.void(plan, attempt.site.name, fault, files or {})
            self._notices.append(f"match {plan.id}: an attempt was voided: {fault}")
            return False
        finally:
            del self._playing[attempt.number]
            self._heard.pop(attempt.number, None)
        return True
