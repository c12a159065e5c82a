"""What the bridge says, as far as we read it, and the calls that we make. Fields that it adds are ignored."""

from msgspec import Struct

from pilot.rpg import Verb


class Setup(Struct, frozen=True):
    """A plan's settings. `save` is the fingerprint of the starting slot."""

    installation: str
    engine: str
    lua: str
    slot: int
    save: str
    turbo: int
    omniscient: bool


CALLS: dict[str, tuple[str, ...]] = {
    "state": (),
    "key": ("keys",),
    "press": ("codes",),
    "look": (),
    "character": (),
    "inventory": (),
    "objects": (),
    "walk_to": ("tile", "run"),
    "attack": ("target", "repeat", "end_turn"),
    "end_turn": (),
    "pick_up": ("target",),
    "loot": ("target", "take_all"),
    "use": ("target",),
    "equip": ("item",),
    "use_item": ("item",),
    "reload": (),
    "raise_skill": ("skill", "points"),
    "choose_perk": ("name",),
    "travel": ("to",),
    "enter": ("place",),
    # The public bridge lacks the rest. docs/fallout.md says what they must do.
    "talk": ("target",),
    "dialogue": (),
    "choose": ("option",),
    "quests": (),
    "path": ("tile",),
    "seed": ("seed",),
}
"""The arguments that we give to each tool. A tool that cannot take just these is as good as absent."""

ESSENTIAL = ("state", "key", "character")
VERB_NEEDS: dict[Verb, tuple[str, ...]] = {
    "walk": ("walk_to",),
    "leave": ("walk_to",),
    "attack": ("attack",),
    "talk": ("talk",),
    "reply": (),
    "use": ("objects", "use", "use_item"),
    "pick_up": ("objects", "pick_up"),
    "search": ("objects", "loot"),
    "equip": ("inventory", "equip"),
    "heal": ("inventory", "use_item"),
    "end_turn": ("end_turn",),
    "travel": ("travel",),
    "enter": ("enter",),
    "query_path": ("path",),
    "save": (),
    "load_on_death": (),
    "reload": (),
    "claim_level": (),
    "raise_skill": ("raise_skill",),
    "choose_perk": ("choose_perk",),
}
FEATURE_NEEDS = {"dialogue_text": ("dialogue",), "quests": ("quests",), "seeding": ("seed",), "pictures": ("look",)}
NEEDS: dict[str, tuple[str, ...]] = {**VERB_NEEDS, **FEATURE_NEEDS}  # type: ignore[dict-item]


class Schema(Struct):
    properties: dict[str, object] = {}
    required: list[str] = []


class Tool(Struct, rename="camel"):
    name: str
    input_schema: Schema

    @property
    def fits(self) -> bool:
        ours = CALLS.get(self.name)
        return ours is not None and set(self.input_schema.required) <= set(ours) <= set(self.input_schema.properties)


class Content(Struct):
    type: str
    text: str = ""
    data: bytes = b""


class Result(Struct):
    content: list[Content] = []
    tools: list[Tool] = []


class Error(Struct):
    message: str


class Reply(Struct):
    id: int | None = None
    result: Result | None = None
    error: Error | None = None


class Named(Struct):
    name: str


class MapName(Struct):
    file: str = ""
    name: str = ""


class Player(Struct):
    """On the world map he is on no map and no tile."""

    name: str
    level: int
    hp: int
    max_hp: int
    tile: int = 0
    elevation: int = 0
    map: MapName | None = None


class Critter(Struct):
    id: int
    name: str
    distance: int
    hp: int | None = None
    max_hp: int | None = None
    hostile: bool = False
    can_talk: bool = False
    hit_chance: int | None = None
    screen: object = None


class Way(Struct):
    tile: int
    distance: int
    to: str = "somewhere"


class Attack(Struct):
    ap_cost: int | None = None
    ammo: int | None = None
    ammo_capacity: int | None = None


class Fight(Struct):
    your_turn: bool = False
    ap: int | None = None
    max_ap: int | None = None
    attack: Attack | None = None


class WorldMap(Struct):
    here: str = ""
    can_enter: bool = False
    places: list[Named] = []


class TownMap(Struct):
    places: list[str] = []


class View(Struct):
    mode: str
    player: Player | None = None
    critters: list[Critter] = []
    exits: list[Way] = []
    combat: Fight | None = None
    world_map: WorldMap | None = None
    town_map: TownMap | None = None
    messages: list[str] = []
    note: str | None = None


class Skill(Struct):
    name: str
    percent: int
    tagged: bool = False


class Choice(Struct):
    options: list[Named] = []


class Sheet(Struct):
    xp: int
    next_level_xp: int | None = None
    skill_points: int = 0
    skills: list[Skill] = []
    perks: list[Named] = []
    perk_to_choose: Choice | None = None
    choice: Choice | None = None


class Ammunition(Struct):
    loaded: int
    type: str = ""


class Carried(Struct):
    id: int
    name: str
    type: str
    quantity: int = 1
    slot: str | None = None
    ammo: Ammunition | None = None


class Inventory(Struct):
    items: list[Carried] = []
    caps: int | None = None
    active_hand: str = "right"


class MapObject(Struct):
    id: int
    name: str
    kind: str
    tile: int
    distance: int
    type: str = ""
    quantity: int = 1
    locked: bool = False


class Objects(Struct):
    objects: list[MapObject] = []


class PathLength(Struct):
    length: int | None = None
