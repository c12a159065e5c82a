"""What a role-playing match leaves in its black box: a state at each decision, and events that keep the score."""

import io
from typing import Any

import msgspec
from msgspec import Struct
from PIL import Image

from arena.games.interface import Event
from arena.games.rpg.adventure import Adventure
from pilot.rpg import Answer, Dialogue, Observation, Saves

HERO = 0
JPEG_QUALITY = 70


class Figure(Struct, frozen=True, array_like=True):
    id: int
    name: str
    x: float
    y: float
    hostile: bool


class State(Struct, frozen=True, omit_defaults=True):
    """`answer` is to the decision before. `creatures` are those in sight."""

    map: str
    place: str
    x: float
    y: float
    health: float
    max_health: float
    level: int
    experience: int | None
    saves: Saves
    creatures: list[Figure] = []
    dialogue: Dialogue | None = None
    messages: list[str] = []
    answer: Answer | None = None


def state_of(seen: Observation) -> State:
    hero = seen.hero
    figures = [
        Figure(each.id, each.name, *each.position, each.hostile)
        for each in seen.creatures
        if each.in_sight and each.position
    ]
    return State(
        seen.map,
        seen.place,
        *hero.position,
        hero.health,
        hero.max_health,
        hero.level,
        hero.experience,
        seen.saves,
        figures,
        seen.dialogue,
        seen.messages,
        seen.answer,
    )


def _quests_done(seen: Observation) -> int:
    return sum(quest.state == "done" for quest in seen.quests)


class Chronicle:
    """Scores follow the hero, so a load takes back what was gained since its save."""

    def __init__(self, adventure: Adventure) -> None:
        self._adventure = adventure
        self._events: list[Event] = []
        self._before: Observation | None = None
        self._boards: set[str] = set()

    def take(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def tell(self, name: str, data: dict[str, Any], pictured: bool = False, **scores: float) -> None:
        if pictured and (picture := self._adventure.picture()):
            jpeg = io.BytesIO()
            Image.frombytes("RGB", (picture.width, picture.height), picture.rgb).save(
                jpeg, "JPEG", quality=JPEG_QUALITY
            )
            data = {**data, "picture": jpeg.getvalue()}
        self._events.append(Event(name, data, [(HERO, score, amount) for score, amount in scores.items() if amount]))

    def tell_load(self, slot: int, now: Observation) -> None:
        before, hero = self._before, now.hero
        assert before
        self.tell(
            "load",
            {"slot": slot},
            xp=(hero.experience or 0) - (before.hero.experience or 0),
            level=hero.level - before.hero.level,
            quests_done=_quests_done(now) - _quests_done(before),
        )
        self._before = msgspec.structs.replace(now, map=before.map)

    def follow(self, now: Observation) -> None:
        """Tells what has changed since the last observation."""
        before, self._before = self._before, now
        if before is None or now.map != before.map:
            board = None if now.map in self._boards else self._adventure.board()
            self._boards.add(now.map)
            self.tell("map", {"map": now.map, "place": now.place, "board": msgspec.to_builtins(board)})
        if before is None:
            self.tell("start", {"level": now.hero.level, "experience": now.hero.experience}, level=now.hero.level)
            return
        if gained := (now.hero.experience or 0) - (before.hero.experience or 0):
            self.tell("experience", {"experience": now.hero.experience}, xp=gained)
        if risen := now.hero.level - before.hero.level:
            self.tell("level", {"level": now.hero.level}, pictured=True, level=risen)
        known = {quest.name: quest.state for quest in before.quests}
        for quest in now.quests:
            if (was := known.pop(quest.name, None)) != quest.state:
                done = (quest.state == "done") - (was == "done")
                self.tell("quest", {"name": quest.name, "state": quest.state}, quests_done=done)
