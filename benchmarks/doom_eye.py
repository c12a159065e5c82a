"""Remakes the shipped Doom eye: collects samples, then runs `arena eye onboard` on them.

    python benchmarks/doom_eye.py FOLDER [--out EYE] [--jobs N]

The samples stay in FOLDER, and the same command resumes. They come from Freedoom 1 and the even levels of Freedoom 2.
A level's start shows few kinds of thing, so each round plays copies of the levels in which the player starts anywhere
and some of the monsters, pickups and doors are swapped for others.
"""

import argparse
import math
import random
import struct
import subprocess
import sys
from pathlib import Path

from arena.games.doom.kinds import DOOR_TEXTURES
from arena.games.doom.maps import DEATHMATCH_START, PLAYER_START, read_map
from arena.games.doom.stage import FREEDOOM_1, FREEDOOM_2, path_of
from arena.games.doom.wad import ENTRY, HEADER, Wad, lump_name
from pilot.shooter import Line

SHIPPED = Path(__file__).parents[1] / "arena" / "games" / "doom" / "eye.json"
ROUNDS, MATCHES, SECONDS = 14, 40, 12
DEATHMATCH_ROUNDS = (4, 8)
DEATHMATCH = "--set mode=deathmatch --set monsters=on --set bots=7"

# The numbers by which a level places things.
MONSTERS = (3004, 9, 65, 84, 3001, 3002, 3006, 3005, 71, 69, 3003, 66, 67, 68, 64, 16, 7)
PICKUPS = (
    *(2014, 2011, 2012, 2015, 2018, 2019, 2007, 2048, 2008, 2049, 2010, 2046, 2047, 17, 8),
    *(2005, 2001, 82, 2002, 2003, 2004, 2006, 5, 6, 13, 40, 39, 38, 2013, 83, 2024, 2023, 2025),
)
THING, SIDE = struct.Struct("<3h2H"), struct.Struct("<4s8s18s")
EVERY_SKILL = 7
DEATHMATCH_STARTS = 12
SWAPPED, AT_A_DOOR = 0.3, 0.4


def shuffled_things(lump: bytes, doors: list[Line], dice: random.Random) -> bytes:
    things = [list(thing) for thing in THING.iter_unpack(lump) if thing[3] not in (PLAYER_START, DEATHMATCH_START)]
    movable = [thing for thing in things if thing[3] in MONSTERS + PICKUPS]
    for thing in movable:
        if dice.random() < SWAPPED:
            thing[3] = dice.choice(MONSTERS if thing[3] in MONSTERS else PICKUPS)
    first, *others = dice.sample(movable, min(1 + DEATHMATCH_STARTS, len(movable)))
    for thing in (first, *others):
        thing[2:] = dice.randrange(0, 360, 45), PLAYER_START if thing is first else DEATHMATCH_START, EVERY_SKILL
    if doors and dice.random() < AT_A_DOOR:
        first[:3] = facing_a_door(dice.choice(doors), movable)
    return b"".join(THING.pack(*thing) for thing in things)


def facing_a_door(door: Line, things: list[list[int]]) -> tuple[int, int, int]:
    """The place of some thing in front of it, since that is sure to be on a floor, and the angle from there."""
    x, y = (door.x1 + door.x2) / 2, (door.y1 + door.y2) / 2
    spot = min(things, key=lambda thing: abs(math.dist(thing[:2], (x, y)) - 200) + 1000 * (not door.faces(*thing[:2])))
    return spot[0], spot[1], round(math.degrees(math.atan2(y - spot[1], x - spot[0])) / 45) * 45 % 360


def shuffled_doors(lump: bytes, dice: random.Random) -> bytes:
    sides = []
    for offsets, upper, rest in SIDE.iter_unpack(lump):
        if (name := lump_name(upper)) in DOOR_TEXTURES and dice.random() < 0.5:
            as_wide = [other for other in DOOR_TEXTURES if other.startswith("BIG") == name.startswith("BIG")]
            upper = dice.choice(as_wide).encode()
        sides.append(SIDE.pack(offsets, upper, rest))
    return b"".join(sides)


def write_shuffled(path: Path, seed: int) -> None:
    """A level has the same name in every round, so that no fold of the eye's grade learns from a copy of its own."""
    dice, first, second = random.Random(seed), Wad(path_of(FREEDOOM_1)), Wad(path_of(FREEDOOM_2))
    levels = [(second, name, name) for name in sorted(second.levels)[1::2]]
    levels += [(first, name, f"MAP{number}") for number, name in enumerate(sorted(first.levels), 41)]
    body, directory = bytearray(), []
    for wad, name, new_name in levels:
        lumps = {new_name: b""} | wad.level_lumps(name)
        found = read_map(wad, name)
        doors = [found.level.lines[index] for index, texture in found.panels.items() if texture in DOOR_TEXTURES]
        lumps["THINGS"] = shuffled_things(lumps["THINGS"], doors, dice)
        lumps["SIDEDEFS"] = shuffled_doors(lumps["SIDEDEFS"], dice)
        for lump, content in lumps.items():
            directory.append(ENTRY.pack(HEADER.size + len(body), len(content), lump.encode()))
            body += content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(HEADER.pack(b"PWAD", len(directory), HEADER.size + len(body)) + body + b"".join(directory))


def arena(*arguments: object) -> None:
    if status := subprocess.run([sys.executable, "-P", "-m", "arena.cli", *map(str, arguments)]).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--jobs")
    given = parser.parse_args()
    jobs = ("--jobs", given.jobs) if given.jobs else ()
    for seed in range(1, ROUNDS + 1):
        folder = given.folder / f"round-{seed}"
        write_shuffled(levels := folder / "shuffled.wad", seed)
        play = "--matches", MATCHES, "--seconds", SECONDS, "--seed", seed, "--set", f"map={levels}"
        mode = DEATHMATCH.split() if seed in DEATHMATCH_ROUNDS else ()
        arena("eye", "collect", "--game", "doom", "--eye", "off", *play, *mode, "--out", folder / "run", *jobs)
    arena("eye", "onboard", given.folder, "--wait", 0)
    given.out.write_bytes((given.folder / "eye.json").read_bytes())


if __name__ == "__main__":
    main()
