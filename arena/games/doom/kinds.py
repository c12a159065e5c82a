"""The engine's classes that the radar lists. Sizes were measured once on Freedoom's sprites, and are fixed here."""

from typing import NamedTuple

from pilot.shooter.types import Role


class Kind(NamedTuple):
    """`top` and `bottom` are heights above the object's feet, and `area` is how much of that box its sprite fills."""

    name: str
    role: Role
    width: float
    top: float
    bottom: float
    area: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


KINDS = {
    "DoomPlayer": Kind("marine", "enemy", 34, 54, -2, 1208),
    "Zombieman": Kind("zombie", "enemy", 42, 53, -4, 851),
    "ShotgunGuy": Kind("shotgun zombie", "enemy", 34, 50, -5, 888),
    "ChaingunGuy": Kind("chaingun zombie", "enemy", 40, 52, -4, 1225),
    "WolfensteinSS": Kind("guard", "enemy", 33, 62, -2, 1081),
    "DoomImp": Kind("imp", "enemy", 44, 58, -4, 1595),
    "Demon": Kind("demon", "enemy", 46, 54, -4, 1400),
    "Spectre": Kind("spectre", "enemy", 46, 54, -4, 1400),
    "LostSoul": Kind("lost soul", "enemy", 31, 34, -3, 840),
    "Cacodemon": Kind("cacodemon", "enemy", 63, 61, -5, 2952),
    "PainElemental": Kind("pain elemental", "enemy", 74, 60, -4, 2891),
    "HellKnight": Kind("hell knight", "enemy", 47, 70, 0, 2056),
    "BaronOfHell": Kind("baron", "enemy", 47, 70, 0, 2043),
    "Revenant": Kind("revenant", "enemy", 46, 62, -4, 1796),
    "Fatso": Kind("mancubus", "enemy", 79, 61, -5, 3050),
    "Arachnotron": Kind("arachnotron", "enemy", 128, 49, -5, 2145),
    "Archvile": Kind("archvile", "enemy", 46, 73, 0, 1535),
    "Cyberdemon": Kind("cyberdemon", "enemy", 89, 102, -4, 3918),
    "SpiderMastermind": Kind("mastermind", "enemy", 256, 100, 0, 8072),
    "HealthBonus": Kind("health bonus", "health", 11, 15, 0, 123),
    "Stimpack": Kind("stimpack", "health", 19, 10, 0, 174),
    "Medikit": Kind("medikit", "health", 29, 20, 0, 516),
    "ArmorBonus": Kind("armour bonus", "armour", 13, 19, 0, 215),
    "GreenArmor": Kind("green armour", "armour", 37, 28, 0, 542),
    "BlueArmor": Kind("blue armour", "armour", 37, 24, -1, 567),
    "Clip": Kind("clip", "ammo", 7, 12, 0, 81),
    "ClipBox": Kind("box of bullets", "ammo", 17, 16, 0, 266),
    "Shell": Kind("shells", "ammo", 14, 9, -1, 123),
    "ShellBox": Kind("box of shells", "ammo", 34, 12, -1, 427),
    "RocketAmmo": Kind("rocket", "ammo", 10, 24, 0, 200),
    "RocketBox": Kind("box of rockets", "ammo", 52, 20, 0, 1006),
    "Cell": Kind("cell", "ammo", 19, 12, 0, 188),
    "CellPack": Kind("cell pack", "ammo", 32, 20, 0, 572),
    "Backpack": Kind("backpack", "ammo", 26, 30, 0, 636),
    "Chainsaw": Kind("chainsaw", "weapon", 47, 20, 1, 537),
    "Shotgun": Kind("shotgun", "weapon", 38, 13, 0, 284),
    "SuperShotgun": Kind("super shotgun", "weapon", 43, 14, 0, 322),
    "Chaingun": Kind("chaingun", "weapon", 50, 25, 0, 529),
    "RocketLauncher": Kind("rocket launcher", "weapon", 59, 20, 0, 635),
    "PlasmaRifle": Kind("plasma rifle", "weapon", 51, 16, 0, 481),
    "BFG9000": Kind("bfg", "weapon", 56, 20, -4, 1017),
    "BlueCard": Kind("blue card", "key", 14, 19, -2, 228),
    "YellowCard": Kind("yellow card", "key", 14, 19, -2, 228),
    "RedCard": Kind("red card", "key", 14, 19, -2, 228),
    "BlueSkull": Kind("blue skull", "key", 13, 17, 1, 192),
    "YellowSkull": Kind("yellow skull", "key", 13, 17, 1, 185),
    "RedSkull": Kind("red skull", "key", 13, 17, 1, 180),
    "Soulsphere": Kind("soulsphere", "power", 25, 39, 14, 489),
    "Megasphere": Kind("megasphere", "power", 25, 32, 7, 489),
    "InvulnerabilitySphere": Kind("invulnerability", "power", 25, 25, 0, 489),
    "BlurSphere": Kind("invisibility", "power", 30, 39, 9, 684),
    "Berserk": Kind("berserk", "power", 32, 18, -1, 529),
    "RadSuit": Kind("radiation suit", "power", 23, 52, 0, 948),
}
OTHER_MONSTER = Kind("other monster", "enemy", 44, 58, -4, 1400)
"""A class that a user's WAD defines."""
SHADOW = KINDS["Spectre"]
"""The engine draws it by darkening what lies behind."""

DOOR = Kind("door", "door", 56, 60, 4, 56 * 56)
"""The middle of a door's foot stands for the door. It is on every door, whatever its size."""
DOOR_TEXTURES = (
    *(f"BIGDOOR{n}" for n in range(1, 8)),
    *(f"SPCDOOR{n}" for n in range(1, 5)),
    "DOOR1",
    "DOOR3",
    "EXITDOOR",
)
DOORS = {texture: DOOR._replace(name=f"door {texture.lower()}") for texture in DOOR_TEXTURES}
"""A door with any other texture is a plain `DOOR`: most are made to look like the wall beside them."""

OBSTACLES = ("Decoration", "LightSource", "Vegetation", "Explosive")
"""The engine's categories of things that stand in the way."""
