"""The words by which a text speaks of a goal, and by which a fact looks for pages. They belong to no one game."""

import re

from pilot.rpg.books.book import StepKind
from pilot.rpg.books.goals import Fact, Goal

_SPEAKS_OF = {
    Goal.HEAL: r"heal(?:s|ed|ing)?|cur(?:e|es|ed|ing)|first aid|medi?kits?|stim ?pac?ks?|bandages?|restoratives?"
    r"|(?:restor|regain|recover)\w* (?:\w+ ){0,2}(?:health|hit points)|health (?:drink|potion|pack|kit)s?",
    Goal.EQUIP: r"equip(?:s|ped|ping)?|wield\w*|wear(?:s|ing)?|put(?:s|ting)? on|arm yourself"
    r"|(?:ready|draw|switch|swap)\w* (?:\w+ ){0,2}(?:weapon|gun)s?",
    Goal.FIGHT: r"attack\w*|fight\w*|kill\w*|shoot\w*|slay\w*|defeat\w*|destroy\w*|combat",
    Goal.FLEE: r"flee(?:s|ing)?|fled|retreat\w*|outrun\w*|withdraw\w*|(?:run|runs|running|get|back) (?:away|off)"
    r"|run(?:s|ning)? (?:from|for)|escap(?:e|es|ing) (?:from|the|a|an|them|it)(?! key)|to escape",
    Goal.END_TURN: r"(?:end|finish|pass|skip)\w* (?:\w+ ){0,2}turn|turn (?:ends|is over)",
    Goal.REPLY: r"repl(?:y|ies|ying)|respon(?:d|ds|se|ses)|answer\w*|dialog(?:ue)?s?|conversations?|say(?:ing)?",
    Goal.LOOT: r"pick(?:s|ed|ing)? (?:\w+ ){0,2}up|loot\w*|grab\w*|collect\w*|chests?|containers?"
    r"|(?:take|taking|search|searching) (?:\w+ ){0,2}(?:item|object|bod(?:y|ie)|corpse|locker|crate|barrel)s?",
    Goal.TALK: r"talk\w*|speak\w*|chat(?:s|ting)?|convers(?:e|ation|ations)|ask(?:ing)?",
    Goal.USE: r"use|using|doors?|levers?|terminals?|activat\w+|operat(?:e|es|ing)|unlock\w*",
    Goal.LEAVE: r"exit(?:s|ing)?|leav(?:e|es|ing)|stair\w*|ladders?|trapdoors?|elevators?|teleporters?"
    r"|(?:next|another|other) (?:map|area|room|floor)s?",
    Goal.TRAVEL: r"travel\w*|world ?map|journeys?",
    Goal.EXPLORE: r"explor\w+|walk\w*(?<!walkthrough)|wander\w*|mov(?:e|ing|ement)|look(?:ing)? a?round",
}
SPEAKS_OF = {goal: re.compile(rf"\b(?:{pattern})\b") for goal, pattern in _SPEAKS_OF.items()}

STEP_GOALS: dict[StepKind, tuple[Goal, ...]] = {
    "go": (Goal.LEAVE, Goal.TRAVEL, Goal.EXPLORE),
    "talk": (Goal.TALK, Goal.REPLY),
    "take": (Goal.LOOT,),
    "search": (Goal.LOOT,),
    "use": (Goal.USE,),
    "equip": (Goal.EQUIP,),
    "kill": (Goal.FIGHT,),
}
"""A sentence that gives such an instruction speaks of these goals, whichever verb it uses."""

QUERIES = {
    Fact.IN_COMBAT: "combat turn action points battle fight",
    Fact.HOSTILE_NEAR: "enemy hostile attack monster opponent danger",
    Fact.WEAPON_NOT_HELD: "weapon equip wield hand armor armour",
    Fact.HURT_WITH_CURE: "heal health wound hurt damage injury",
    Fact.IN_DIALOGUE: "dialogue dialog conversation reply response answer",
    Fact.SOMEONE_TO_TALK_TO: "talk speak chat people person friendly",
    Fact.ITEM_NEAR: "item pick ground container chest loot",
    Fact.DOOR_NEAR: "door open lock use terminal",
    Fact.EXIT_NEAR: "exit leave stairs ladder area",
    Fact.ON_WORLD_MAP: "world map travel destination",
    Fact.ON_MAP: "move walk explore map location",
}


def goals_of(text: str) -> set[Goal]:
    lower = text.lower()
    return {goal for goal, pattern in SPEAKS_OF.items() if pattern.search(lower)}
