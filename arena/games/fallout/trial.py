"""Tries the user's engine outside any match: before a run, and for `arena doctor`."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.errors import BadInput, EngineFault
from arena.games.fallout.adventure import FalloutAdventure
from arena.games.fallout.protocol import NEEDS, Setup
from arena.games.fallout.settings import Settings
from arena.games.interface import Problem
from pilot.rpg import SCRATCH_SLOTS, START_SLOT, Command

PATIENCE = 60
WALK_DECISIONS = 60
MEND = "see docs/fallout.md"


@contextmanager
def started(setup: Setup) -> Iterator[FalloutAdventure]:
    with (
        TemporaryDirectory(prefix="arena-") as folder,
        closing(FalloutAdventure(setup, 1, PATIENCE, Path(folder))) as game,
    ):
        yield game


def lacking(game: FalloutAdventure, needs: list[str]) -> list[str]:
    missing = {need: [tool for tool in NEEDS[need] if tool not in game.bridge.tools] for need in needs}
    return [
        f"{need} (no call {' or '.join(f'`{tool}`' for tool in tools)})" for need, tools in missing.items() if tools
    ]


def require(setup: Setup, needs: list[str]) -> list[str]:
    """Returns what the bridge offers."""
    try:
        with started(setup) as game:
            if lacks := lacking(game, needs):
                raise BadInput(f"settings.needs: this bridge lacks {', '.join(lacks)}")
            return game.bridge.offers
    except EngineFault as fault:
        raise BadInput(f"settings.engine: {fault}") from None


def self_test(tell: Callable[[str], None]) -> list[Problem]:
    problems = []
    try:
        setup = Settings.model_validate({}).setup()
        with started(setup) as game:
            seen = game.survey()
            tell(f"works: staging, a private display, and loading slot {setup.slot} ({seen.hero.name}, {seen.place})")
            tell(f"offered: {', '.join(game.bridge.offers)}")
            tell(f"lacking: {', '.join(lacking(game, list(NEEDS))) or 'nothing'}")
            for what, works in _checks(game):
                if works:
                    tell(f"works: {what}")
                else:
                    problems.append(Problem(f"this does not work: {what}", MEND))
    except (BadInput, EngineFault) as error:
        problems.append(Problem(str(error), MEND))
    return problems


def _checks(game: FalloutAdventure) -> Iterator[tuple[str, bool]]:
    start = game.survey().hero.position
    if "pictures" in game.bridge.offers:
        yield "taking a picture", game.picture() is not None
    if "walk" in game.bridge.offers:
        yield "walking", _walk(game)
    here = game.survey().hero.position
    for saves, slot in enumerate((*SCRATCH_SLOTS, SCRATCH_SLOTS[0]), 1):
        game.save(slot)
        yield f"saving {'over' if saves > len(SCRATCH_SLOTS) else 'to'} slot {slot}", game.counters().saves == saves
    failed = game.counters().failed_saves
    game.save(2)
    yield "the guard, against a save to slot 2 from the game's own screen", game.counters().failed_saves > failed
    game.load(START_SLOT)
    yield "loading the starting save again", game.survey().hero.position == start
    if game.counters().saves:
        game.load(SCRATCH_SLOTS[0])
        yield f"loading slot {SCRATCH_SLOTS[0]}", game.survey().hero.position == here


def _walk(game: FalloutAdventure) -> bool:
    before = game.survey()
    for probe in before.probes:
        game.perform(Command("walk", point=probe.position))
        for _ in range(WALK_DECISIONS):
            game.play(10)
            if game.dead or not (hero := game.survey().hero).doing:
                break
        if game.dead or hero.position != before.hero.position:
            return not game.dead
    return False
