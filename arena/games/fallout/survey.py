"""Turns what the bridge says into an observation."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena.games.fallout import protocol as says
from arena.games.fallout.bridge import Bridge
from arena.games.fallout.hexes import around, point_of
from pilot.rpg import VERBS, Combat, Creature, Dialogue, Exit, Hero, Item, Observation, Probe, Quest, Thing
from pilot.rpg.observation import ItemKind, Mode, ThingKind

MODES: dict[str, Mode] = {
    "dialog": "dialogue",
    "elevator": "dialogue",
    "world_map": "world_map",
    "town_map": "world_map",
}
ITEM_KINDS: dict[str, ItemKind] = {"weapon": "weapon", "armor": "armour", "ammo": "ammunition"}
THING_KINDS: dict[str, ThingKind] = {"item": "item", "body": "container", "container": "container", "door": "door"}
UNREAD = Dialogue("", "", [""] * 9)
"""A conversation whose text the bridge cannot give. The game has a key for each of nine replies."""
ELEVATOR = Dialogue("Elevator", "", [f"Floor {floor}" for floor in range(1, 5)])
PROBE_STEPS = 5
EXIT_IDS = 1_000_000


class Quests(Struct):
    quests: list[Quest] = []


def survey(bridge: Bridge, view: says.View, claimed_level: int) -> Observation:
    assert view.player
    player, on_map = view.player, view.mode in ("map", "combat")

    def read(tool: str, kind: Any, wanted: bool = True) -> Any:
        return bridge.read(tool, kind) if wanted and tool in bridge.tools else kind()

    inventory: says.Inventory = read("inventory", says.Inventory)
    hero = _hero(player, bridge.read("character", says.Sheet), claimed_level)
    world, can_talk = view.world_map or says.WorldMap(), "talk" in bridge.offers
    return Observation(
        verbs=tuple(verb for verb in VERBS if verb in bridge.offers),
        mode=MODES.get(view.mode, "map"),
        map=f"{player.map.file.lower()}/{player.elevation}" if player.map else "world",
        place=(player.map.name or player.map.file) if player.map else world.here,
        hero=replace(hero, money=inventory.caps),
        inventory=[_carried(each, inventory, view.combat) for each in inventory.items],
        creatures=[_creature(each, can_talk) for each in view.critters],
        things=[_thing(each) for each in read("objects", says.Objects, on_map).objects],
        exits=[Exit(EXIT_IDS + way.tile, way.to, point_of(way.tile), way.distance, way.distance) for way in view.exits],
        probes=[Probe(point, PROBE_STEPS) for point in around(player.tile, PROBE_STEPS)] if on_map else [],
        combat=Combat(view.combat.your_turn, view.combat.ap, view.combat.max_ap) if view.combat else None,
        dialogue=_dialogue(bridge, view.mode),
        quests=read("quests", Quests).quests,
        destinations=[place.name for place in world.places],
        entrances=view.town_map.places if view.town_map else [world.here] if world.can_enter else [],
    )


def _hero(player: says.Player, sheet: says.Sheet, claimed_level: int) -> Hero:
    offer = sheet.choice or sheet.perk_to_choose or says.Choice()
    return Hero(
        player.name,
        point_of(player.tile),
        player.hp,
        player.max_hp,
        player.level,
        sheet.xp,
        sheet.next_level_xp,
        unclaimed=player.level > claimed_level and sheet.skill_points > 0,
        unspent=sheet.skill_points,
        skills={skill.name: skill.percent for skill in sheet.skills},
        tags=[skill.name for skill in sheet.skills if skill.tagged],
        perks=[perk.name for perk in sheet.perks],
        perks_on_offer=[option.name for option in offer.options],
    )


def _item(id: int, name: str, type: str, count: int) -> Item:
    kind = "cure" if type == "drug" and "stimpak" in name.lower() else ITEM_KINDS.get(type, "other")
    return Item(id, name, kind, count, {"weapon": "hand", "armor": "body"}.get(type), usable=type == "drug")


def _carried(item: says.Carried, inventory: says.Inventory, fight: says.Fight | None) -> Item:
    """What is in the idle hand does not count as equipped. A box of ammunition holds at least one round."""
    in_hand, ammo = item.slot == f"{inventory.active_hand}_hand", item.ammo
    return replace(
        _item(item.id, item.name, item.type, item.quantity),
        equipped=in_hand or item.slot == "armor",
        attack_points=fight.attack.ap_cost if in_hand and fight and fight.attack else None,
        ranged=ammo is not None,
        rounds=ammo and ammo.loaded + sum(box.quantity for box in inventory.items if box.name == ammo.type),
    )


def _creature(critter: says.Critter, can_talk: bool) -> Creature:
    return Creature(
        critter.id,
        critter.name,
        None,
        critter.distance,
        critter.distance,
        critter.hostile,
        in_sight=critter.screen is not None,
        can_talk=can_talk and critter.can_talk,
        can_attack=True,
        health=critter.hp,
        max_health=critter.max_hp,
        hit_chance=None if critter.hit_chance is None else max(critter.hit_chance, 0) / 100,
    )


def _thing(each: says.MapObject) -> Thing:
    item = _item(each.id, each.name, each.type, each.quantity) if each.kind == "item" else None
    kind = THING_KINDS.get(each.kind, "scenery")
    return Thing(each.id, each.name, kind, point_of(each.tile), each.distance, each.distance, True, each.locked, item)


def _dialogue(bridge: Bridge, mode: str) -> Dialogue | None:
    if mode == "dialog":
        return bridge.read("dialogue", Dialogue) if "dialogue" in bridge.tools else UNREAD
    return ELEVATOR if mode == "elevator" else None
