"""A strict double of the bridged engine: its protocol, its screens and what it does to files, round a tiny game.

It is no game of ours. It refuses any tool or argument that the public bridge would, and exits if it is staged wrongly.
With `full.lua` among the scripts it also has the calls that docs/fallout.md asks of a bridge.
"""

import base64
import configparser
import io
import json
import os
import socket
import struct
from pathlib import Path

from PIL import Image

HEADER = b"FALLOUT SAVE FILE".ljust(24, b"\0") + struct.pack(">2h", 1, 1)
HEADER_BYTES = 30_051
SAVES = Path("data/SAVEGAME")
ACTION_POINTS, BLOW_POINTS, SKILL_CAP = 7, 3, 200
RAT, ELDER, KNIFE, STIMPAK = 11, 12, 21, 22
NEW_GAME = {
    "tile": 20100,
    "hp": 30,
    "xp": 2900,
    "level": 2,
    "claimed": 2,
    "points": 0,
    "perk_pending": False,
    "perks": [],
    "skills": {"Unarmed": 196, "Melee Weapons": 60, "Speech": 40},
    "knife": "floor",
    "stimpaks": 1,
    "rat": 15,
    "bite": 2,
    "ap": None,
    "quest": False,
}
PUBLIC = {
    **dict.fromkeys(("ping", "state", "look", "character", "inventory", "objects", "end_turn"), ((), ())),
    "key": (("keys",), ()),
    "press": (("codes",), ()),
    "walk_to": ((), ("tile", "x", "y", "direction", "distance", "run")),
    "attack": (("target",), ("repeat", "end_turn", "min_hp")),
    "pick_up": (("target",), ()),
    "equip": (("item",), ("hand",)),
    "use_item": (("item",), ()),
    "raise_skill": (("skill", "points"), ()),
    "choose_perk": (("name",), ()),
}
ADDED = {
    "talk": (("target",), ()),
    "dialogue": ((), ()),
    "choose": (("option",), ()),
    "quests": ((), ()),
    "seed": (("seed",), ()),
}


class Failure(Exception):
    pass


def save_file(**changes):
    return HEADER.ljust(HEADER_BYTES, b"\0") + json.dumps(NEW_GAME | changes).encode()


def need(holds, reason):
    if not holds:
        raise Failure(reason)


class Game:
    def __init__(self):
        self.screen, self.films, self.slot, self.returns = "movie", 2, 1, 0
        self.world, self.messages = None, []

    @property
    def mode(self):
        return self.screen or ("map" if self.world["ap"] is None else "combat")

    def key(self, keys):
        need(0 < len(keys) <= 20, "keys must be a non-empty list of key names")
        for key in keys:
            self.hit(key)
        return self.state()

    def hit(self, key):
        if self.mode == "movie":
            self.films -= key == "escape"
            self.screen = "movie" if self.films else "main_menu"
        elif self.mode in ("save", "load"):
            self.pick_slot(key)
        elif self.mode == "main_menu":
            self.screen, self.returns = "load" if key == "l" else self.screen, 0
        elif self.mode in ("map", "combat"):
            self.screen, self.returns = {"f4": "save", "f5": "load"}.get(key), 0
            if key == "c":
                self.open_character()
        elif self.mode == "perk_choice":
            self.screen = "character" if key == "escape" else self.screen
        elif self.mode == "dialog":
            self.screen = None if key in "12" else self.screen
        elif self.mode != "character" or key in ("return", "escape"):
            self.screen = None

    def pick_slot(self, key):
        self.slot = 1 if key == "home" else min(self.slot + (key == "down"), 10)
        self.returns += key == "return"
        slot = SAVES / f"SLOT{self.slot:02}"
        file = next(slot.glob("[Ss][Aa][Vv][Ee].[Dd][Aa][Tt]"), slot / "SAVE.DAT")
        if key == "escape":
            self.screen = None if self.world else "main_menu"
        elif self.mode == "load" and self.returns and file.is_file():
            self.world, self.screen = json.loads(file.read_bytes()[HEADER_BYTES:]), None
        elif self.mode == "save" and self.returns == 2 + file.is_file():
            try:
                file.parent.mkdir(exist_ok=True)
                file.write_bytes(save_file(**self.world))
                self.screen = None
            except OSError:
                self.screen = "other"  # the engine's error box

    def open_character(self):
        world = self.world
        for level in range(world["claimed"] + 1, world["level"] + 1):
            world["points"] += 6
            world["perk_pending"] |= level % 3 == 0
        world["claimed"] = world["level"]
        self.screen = "perk_choice" if world["perk_pending"] else "character"

    def state(self):
        view, world = {"mode": self.mode, "hint": "", "messages": self.messages}, self.world
        self.messages = []
        if world:
            view["player"] = {"name": "Zoë", "max_hp": 30, "elevation": 0, "map": {"file": "CAVE.MAP", "name": "Cave"}}
            view["player"] |= {name: world[name] for name in ("level", "hp", "tile")}
        if self.mode in ("map", "combat"):
            elder = {"id": ELDER, "name": "Elder", "distance": 4, "hostile": False, "screen": {"x": 1, "y": 1}}
            rat = {"id": RAT, "name": "Rat", "distance": 1, "hostile": True, "screen": {"x": 1, "y": 1}}
            view["critters"] = [elder | {"can_talk": True}] + [rat] * (world["rat"] > 0 and world["knife"] == "hand")
        if self.mode == "combat":
            attack = {"weapon": "Knife", "ap_cost": BLOW_POINTS}
            view["combat"] = {"your_turn": True, "ap": world["ap"], "max_ap": ACTION_POINTS, "attack": attack}
        return view

    def act(self, points):
        need(self.mode in ("map", "combat"), f"that can't be done from {self.mode}")
        if self.world["ap"] is not None:
            need(self.world["ap"] >= points, f"that takes {points} AP, and you have {self.world['ap']}")
            self.world["ap"] -= points

    def walk_to(self, tile, run=False):
        self.act(1)
        self.world["tile"] = tile
        return self.state()

    def attack(self, target, repeat=True, end_turn=True):
        world = self.world
        need(target == RAT and world["rat"] > 0, "there's no such critter")
        need(not repeat and not end_turn, "the double fights only one blow at a time")
        world["ap"] = ACTION_POINTS if world["ap"] is None else world["ap"]
        self.act(BLOW_POINTS)
        world["rat"] -= 3
        self.messages.append("Rat was hit for 3 hit points.")
        if world["rat"] <= 0:
            world.update(ap=None, xp=world["xp"] + 100, level=3)
        return self.state()

    def end_turn(self):
        need(self.mode == "combat", "you aren't in combat")
        self.world.update(ap=ACTION_POINTS, hp=self.world["hp"] - self.world["bite"])
        if self.world["hp"] <= 0:
            self.world, self.screen = None, "main_menu"
        return self.state()

    def objects(self):
        knife = {"id": KNIFE, "name": "Knife", "kind": "item", "type": "weapon", "tile": 20102, "distance": 2}
        return {"objects": [knife] * (self.world["knife"] == "floor")}

    def inventory(self):
        world = self.world
        knife = {"id": KNIFE, "name": "Knife", "type": "weapon"} | (
            {"slot": "right_hand"} if world["knife"] == "hand" else {}
        )
        stimpak = {"id": STIMPAK, "name": "Stimpak", "type": "drug", "quantity": world["stimpaks"]}
        return {"items": [knife] * (world["knife"] != "floor") + [stimpak] * (world["stimpaks"] > 0), "caps": 5}

    def pick_up(self, target):
        return self.move_knife(target, "floor", "pack")

    def equip(self, item):
        return self.move_knife(item, "pack", "hand")

    def move_knife(self, id, source, target):
        need(id == KNIFE and self.world["knife"] == source, "there's no such item")
        self.act(3)
        self.world["knife"] = target
        return self.state()

    def use_item(self, item):
        need(item == STIMPAK and self.world["stimpaks"], "there's no such item")
        self.act(2)
        self.world.update(stimpaks=0, hp=min(self.world["hp"] + 15, 30))
        return self.state()

    def character(self):
        world = self.world
        need(world, "there's no game in progress")
        unclaimed = range(world["claimed"] + 1, world["level"] + 1)
        sheet = {
            "xp": world["xp"],
            "skill_points": world["points"] + 6 * len(unclaimed),
            "skills": [
                {"name": name, "percent": at, "tagged": name == "Unarmed"} for name, at in world["skills"].items()
            ],
            "perks": [{"name": name} for name in world["perks"]],
        }
        if world["perk_pending"] or 3 in unclaimed:
            sheet["perk_to_choose"] = {"options": [{"name": name} for name in ("Presence", "Toughness", "Awareness")]}
        return sheet

    def raise_skill(self, skill, points):
        need(skill in self.world["skills"], f"there's no skill called {skill}")
        need(self.character()["skill_points"] >= points, "you have too few skill points")
        need(self.world["skills"][skill] < SKILL_CAP, f"{skill} is already as high as it goes")
        self.open_character()
        self.world["points"] -= points
        self.world["skills"][skill] += points * (1 + (skill == "Unarmed"))
        self.screen = None
        return self.state()

    def choose_perk(self, name):
        offer = self.character().get("perk_to_choose")
        need(offer and {"name": name} in offer["options"], f"{name} isn't on offer")
        self.open_character()
        self.world["perks"].append(name)
        self.world["perk_pending"], self.screen = False, None
        return self.state()

    def talk(self, target):
        need(target == ELDER and self.mode == "map", "they won't talk")
        self.screen = "dialog"
        return self.state()

    def dialogue(self):
        need(self.mode == "dialog", "you aren't in conversation")
        return {"speaker": "Elder", "text": "Rats eat our grain.", "replies": ["I will kill the rat.", "Goodbye."]}

    def choose(self, option):
        need(self.mode == "dialog" and option in (1, 2), "there's no such reply")
        self.world["quest"] |= option == 1
        self.screen = None
        return self.state()

    def quests(self):
        quest = {"name": "Rats", "state": "open" if self.world["rat"] > 0 else "done"}
        return {"quests": [quest] * self.world["quest"]}

    def seed(self, seed):
        need(seed >= 1, "a seed is 1 or more")
        self.messages.append(f"seed {seed}")
        return {}

    look = state


def answer(game, tools, request):
    if request["op"] == "list":
        schemas = {
            name: {"properties": dict.fromkeys((*required, *optional), {}), "required": required}  # noqa: RUF024
            for name, (required, optional) in tools.items()
        }
        return {"access": "fair", "tools": [{"name": name, "inputSchema": each} for name, each in schemas.items()]}
    name, arguments = request["tool"], request["args"]
    need(request["op"] == "call" and name in tools, f"there's no tool called {name}")
    required, optional = tools[name]
    need(set(required) <= set(arguments) <= {*required, *optional}, f"{name} was given {list(arguments)}")
    content = [{"type": "text", "text": json.dumps(getattr(game, name)(**arguments))}]
    if name == "look":
        Image.new("RGB", (640, 480), "brown").save(png := io.BytesIO(), "PNG")
        content.append({"type": "image", "data": base64.b64encode(png.getvalue()).decode(), "mimeType": "image/png"})
    return {"access": "fair", "content": content}


def start_up():
    """As the engine does: it needs a display and its archives, wipes the live maps, and rewrites its config."""
    with socket.socket(socket.AF_UNIX) as display:
        display.connect(f"\0/tmp/.X11-unix/X{os.environ['DISPLAY'].lstrip(':')}")
    (config := configparser.ConfigParser()).read("fallout.cfg")
    for key in ("master_dat", "critter_dat"):
        Path(config["system"][key]).read_bytes()
    for live in Path(config["system"]["master_patches"]).glob("[Mm][Aa][Pp][Ss]/*.SAV"):
        live.unlink()
    Path(config["system"]["master_patches"], "AUTOMAP.TMP").write_text("written by the engine")
    with Path("fallout.cfg").open("a") as file:
        file.write("; rewritten\n")


def main():
    start_up()
    game, tools = Game(), PUBLIC | (ADDED if Path(os.environ["FALLOUT_MCP_LUA"], "full.lua").exists() else {})
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.environ["FALLOUT_MCP_SOCKET"])
        listener.listen()
        line = listener.accept()[0]
    for text in line.makefile("rb"):
        request = json.loads(text)
        assert isinstance(request["id"], int)
        try:
            reply = {"result": answer(game, tools, request)}
        except Failure as failure:
            reply = {"error": {"message": str(failure)}}
        line.sendall(json.dumps({"id": request["id"], **reply}).encode() + b"\n")


if __name__ == "__main__":
    main()
