"""Where FreedroidRPG 1.0 keeps things in memory, on 64-bit Linux. No other file knows an offset."""

import struct
from collections import namedtuple
from typing import Any


class Layout:
    """Some fields of a C struct, each given as its offset and its `struct` code."""

    def __init__(self, size: int, **fields: tuple[int, str]) -> None:
        self.size, self.fields = size, fields
        codes, end = "<", 0
        for offset, code in fields.values():
            codes += f"{offset - end}x{code}"
            end = offset + struct.calcsize(f"<{code}")
        self._struct = struct.Struct(codes)
        self._record: Any = namedtuple("Record", fields)  # type: ignore[misc]
        self.span = end

    def unpack(self, memory: bytes, offset: int = 0) -> Any:
        return self._record._make(self._struct.unpack_from(memory, offset))


HERO = Layout(
    1_025_632,
    x=(32, "f"),
    y=(36, "f"),
    level=(40, "i"),
    goal_x=(56, "f"),
    goal_y=(60, "f"),
    goal_level=(64, "i"),
    foe_id=(68, "h"),
    foe=(72, "Q"),
    on_arrival=(80, "i"),
    max_health=(96, "f"),
    health=(100, "f"),
    stamina=(120, "f"),
    busy=(144, "d"),
    cooling=(204, "i"),
    dexterity=(208, "i"),
    physique=(212, "i"),
    strength=(216, "i"),
    unspent=(220, "i"),
    least_damage=(224, "f"),
    damage_range=(228, "f"),
    armour=(232, "f"),
    to_hit=(236, "f"),
    experience=(252, "I"),
    rank=(256, "i"),
    money=(260, "I"),
    name=(264, "Q"),
    quests=(272, "Q"),
    quest_count=(280, "i"),
)
PARALYSIS = Layout(HERO.size, seconds=(1_024_764, "f"))
CARRIED, CARRIED_ITEMS, WORN_ITEMS = 528, 100, 5
"""The hero's items lie in a row: those carried, then those held and worn."""
NOTHING_ON_ARRIVAL = -10

ITEM = Layout(
    160,
    x=(0, "f"),
    y=(4, "f"),
    type=(32, "i"),
    armour=(108, "i"),
    least_damage=(112, "i"),
    damage_range=(116, "i"),
    count=(120, "i"),
    loaded=(124, "i"),
)
ITEM_TYPE = Layout(
    472,
    id=(0, "Q"),
    name=(8, "Q"),
    slot=(48, "i"),
    melee=(65, "b"),
    two_handed=(66, "b"),
    attack_seconds=(72, "f"),
    ammunition=(96, "Q"),
    strength=(128, "h"),
    dexterity=(130, "h"),
    cooling=(132, "h"),
    use=(144, "Q"),
)
SLOTS = {1: "hand", 2: "shield", 4: "head", 8: "body", 16: "feet"}
MONEY = "Valuable Circuits"
CURES = {"Barf's Energy Drink": 15, "Diet supplement": 25, "Antibiotic": 50, "Doc-in-a-can": None}
"""The health that each gives back, which is in the engine's code. None is all of it."""

BOT = Layout(
    272,
    id=(0, "h"),
    type=(2, "h"),
    name=(24, "Q"),
    faction=(40, "i"),
    x=(68, "f"),
    y=(72, "f"),
    health=(88, "f"),
    next=(256, "Q"),
)
BOT_POSITION, BOT_LINK, LIST_HEAD_SIZE, FACTIONS, OWN_FACTION = 68, 256, 16, 9, 0
BOT_TYPE = Layout(703_616, name=(0, "Q"), max_health=(40, "f"))
TERMINAL_MODELS = ("TRM", "STM")
"""A terminal talks through a stand-in bot, whose name is never set."""

QUEST = Layout(352, name=(0, "Q"), given=(8, "i"), done=(12, "i"), failed=(16, "i"), diary=(48, "200s"))

SHIP_LEVELS, MOST_LEVELS = 8, 100
LEVEL = Layout(
    96_992,
    width=(4, "i"),
    height=(8, "i"),
    name=(32, "Q"),
    north=(856, "i"),
    south=(860, "i"),
    east=(864, "i"),
    west=(868, "i"),
)
LEVEL_OBSTACLES, MOST_OBSTACLES, LEVEL_ITEMS, LEVEL_LABELS = 872, 4000, 96_872, 96_904
OBSTACLE = {"names": ["type", "x", "y"], "formats": ["<i4", "<f4", "<f4"], "offsets": [0, 4, 8], "itemsize": 24}
OBSTACLE_TYPE = Layout(
    152,
    label=(8, "Q"),
    west=(24, "f"),
    east=(28, "f"),
    north=(32, "f"),
    south=(36, "f"),
    shape=(44, "b"),
    flags=(56, "I"),
    images=(88, "Q"),
    action=(104, "Q"),
    act=(112, "Q"),
)
NO_SHAPE, WALKABLE, BLOCKS_VISION = 1, 256, 8
LABEL = Layout(16, name=(0, "Q"), x=(8, "i"), y=(12, "i"))
DATA_FOLDER_SIZE, DATA_FOLDER_PATH = 4104, 8

INTEGER = Layout(4, value=(0, "i"))
ARRAY = Layout(16, start=(0, "Q"), count=(8, "i"))
TEXT_WIDGET = Layout(136, text=(80, "Q"))
TEXT = Layout(24, start=(0, "Q"), length=(8, "Q"))
CHAT = Layout(64, wants_click=(4, "i"), partner=(8, "Q"))
CHAT_PARTNER = Layout(BOT.size, type=(2, "h"), script=(16, "Q"), name=(24, "Q"))
REPLIES = Layout(136, start=(88, "Q"), count=(96, "i"), selected=(104, "i"), choose=(112, "Q"))
TRADER_STOCK = 2432
REPLY = Layout(32, text=(0, "Q"))

CONFIG = Layout(
    1808,
    show_frame_rate=(4, "i"),
    show_position=(8, "i"),
    character_screen=(32, "i"),
    running=(48, "i"),
    no_light=(64, "i"),
    no_shadows=(152, "i"),
    fading=(156, "i"),
)
BUTTON = Layout(112, x=(96, "h"), y=(98, "h"), width=(100, "H"), height=(102, "H"))
SKILL_BUTTONS = {"strength": 112, "dexterity": 114, "physique": 115, "cooling": 113}
SURFACE = Layout(88, width=(16, "i"), height=(20, "i"), pitch=(24, "H"), pixels=(32, "Q"))

SYMBOL_SIZES = {"Me": HERO.size, "GameConfig": CONFIG.size, "curShip": 808, "AllMousePressButtons": 15_008}
"""A build in which any of these differs is not the one that this table describes."""
