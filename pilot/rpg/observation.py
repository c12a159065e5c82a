"""The observation of a role-playing game. What a game lacks, or cannot tell, is None or empty.

Lengths are in steps: metres or hexes. `distance` is as the crow flies. `path` is the length of the walk, and None
if no way is known. Ids are unique within an observation, and an object keeps its id while it stays where it is.
"""

from typing import Literal

from msgspec import Struct

from pilot.picture import Picture
from pilot.rpg.commands import START_SLOT, Command, Point, Verb

Mode = Literal["map", "dialogue", "world_map"]
ItemKind = Literal["weapon", "armour", "cure", "ammunition", "money", "other"]
ThingKind = Literal["item", "container", "door", "terminal", "sign", "scenery"]


class Item(Struct, frozen=True, omit_defaults=True):
    """The numbers are the engine's own. `slot` is where it is held or worn, and `equipped` whether it is there now.

    `usable` says that `use` or `heal` applies it, and `fit` that the hero meets its requirements. `damage` is the
    least and most of one blow, `skill` the key of `Hero.skills` that improves it, and `rounds` what a weapon that
    needs ammunition has left, loaded or carried. A `two_handed` weapon leaves no hand for the slot `shield`.
    """

    id: int
    name: str
    kind: ItemKind = "other"
    count: int = 1
    slot: str | None = None
    equipped: bool = False
    usable: bool = False
    fit: bool = True
    damage: tuple[float, float] | None = None
    attack_seconds: float | None = None
    attack_points: int | None = None
    ranged: bool = False
    two_handed: bool = False
    rounds: int | None = None
    skill: str | None = None
    armour: int | None = None
    heals: float | None = None
    price: int | None = None


class Hero(Struct, frozen=True):
    """`skills` are what `raise_skill` spends the `unspent` points on. `unclaimed` says that `claim_level` is due.

    `doing` is the command that is still being carried out. `busy` says that the hero cannot use an item just now.
    `damage` is the least and most of a blow with whatever is in hand.
    """

    name: str
    position: Point
    health: float
    max_health: float
    level: int
    experience: int | None = None
    next_level_at: int | None = None
    unclaimed: bool = False
    unspent: int = 0
    skills: dict[str, int] = {}
    tags: list[str] = []
    perks: list[str] = []
    perks_on_offer: list[str] = []
    money: int | None = None
    damage: tuple[float, float] | None = None
    armour: float | None = None
    stamina: float | None = None
    doing: Command | None = None
    busy: bool = False


class Creature(Struct, frozen=True):
    """`kind` is its species or model. `hit_chance` is the hero's against it, from 0 to 1."""

    id: int
    name: str
    position: Point | None
    distance: float
    path: float | None = None
    hostile: bool = False
    in_sight: bool = True
    can_talk: bool = False
    can_attack: bool = False
    kind: str = ""
    health: float | None = None
    max_health: float | None = None
    hit_chance: float | None = None


class Thing(Struct, frozen=True):
    """An item takes `pick_up`, a container `search`, and the rest `use`, unless they are not `usable`."""

    id: int
    name: str
    kind: ThingKind
    position: Point
    distance: float
    path: float | None = None
    usable: bool = True
    locked: bool = False
    item: Item | None = None


class Exit(Struct, frozen=True):
    """`to` is the name of the place beyond, and `to_map` its key, as in `Observation.map`."""

    id: int
    to: str
    position: Point
    distance: float
    path: float | None = None
    to_map: str | None = None


class Probe(Struct, frozen=True):
    """A point that can be walked to."""

    position: Point
    path: float


class Combat(Struct, frozen=True):
    """A fight in real time has no turns and no action points."""

    my_turn: bool = True
    action_points: int | None = None
    max_action_points: int | None = None


class Dialogue(Struct, frozen=True):
    """`text` is all that has been said since the hero's last reply. `replies` are numbered from 1.

    In a shop, `wares` is not None. Each of the first replies buys one of the ware in its place, and the last leaves.
    """

    speaker: str
    text: str
    replies: list[str]
    wares: list[Item] | None = None


class Quest(Struct, frozen=True):
    name: str
    state: Literal["open", "done", "failed"]
    diary: list[str] = []


class Saves(Struct, frozen=True):
    """The counts of this match. `loads` always equals `deaths` plus `reloads`.

    `slots` are those that hold a save, oldest first. `on_death` is the one that a death or `reload` would load.
    """

    saves: int = 0
    failed_saves: int = 0
    loads: int = 0
    reloads: int = 0
    deaths: int = 0
    slots: tuple[int, ...] = (START_SLOT,)
    on_death: int = START_SLOT


class Answer(Struct, frozen=True, omit_defaults=True):
    """What became of a command. `refused` is the reason, if it was refused or had to be given up later.

    `path` answers `query_path`.
    """

    command: Command
    refused: str | None = None
    path: float | None = None


class Observation(Struct, frozen=True, kw_only=True):
    """The game at one instant. `time` is the match's game time, which a reload does not turn back.

    `map` is a key that no other map has, and `place` the name that a player sees. `verbs` are those that this game
    takes at all. `destinations` are for `travel`, and `entrances` for `enter`. `probes` lie round the hero, for
    exploring and fleeing. `messages` are what the game has printed, and `answer` what became of the last command,
    since the last observation. `picture` is there only for a pilot whose class sets `wants_picture = True`.
    """

    time: float = 0.0
    interval: float = 0.0
    verbs: tuple[Verb, ...]
    mode: Mode
    map: str
    place: str
    hero: Hero
    inventory: list[Item] = []
    creatures: list[Creature] = []
    things: list[Thing] = []
    exits: list[Exit] = []
    probes: list[Probe] = []
    combat: Combat | None = None
    dialogue: Dialogue | None = None
    quests: list[Quest] = []
    destinations: list[str] = []
    entrances: list[str] = []
    messages: list[str] = []
    saves: Saves = Saves()
    answer: Answer | None = None
    picture: Picture | None = None

    @property
    def weapon(self) -> Item | None:
        """What is in hand."""
        return next((item for item in self.inventory if item.equipped and item.kind == "weapon"), None)

    @property
    def hostiles(self) -> list[Creature]:
        return [creature for creature in self.creatures if creature.hostile]
