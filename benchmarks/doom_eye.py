"""Remakes the shipped Doom eye: collects samples, then runs `arena eye onboard` on them.

    python benchmarks/doom_eye.py FOLDER [--out EYE] [--jobs N]

The samples stay in FOLDER, and the same command resumes. They come from Freedoom 1 and the even levels of Freedoom 2.
Deathmatch with monsters starts the player all over a level, and shows it other players and every weapon.
"""

import argparse
import subprocess
import sys
from pathlib import Path

SHIPPED = Path(__file__).parents[1] / "arena" / "games" / "doom" / "eye.json"
ROAMING = "--set mode=deathmatch --set monsters=on --set bots=2"
COLLECTIONS = {
    "levels": "--matches 16 --seconds 40",
    "freedoom2": f"--matches 48 --seconds 20 --set wad=freedoom2 {ROAMING}",
    "freedoom1": f"--matches 48 --seconds 20 --set wad=freedoom1 {ROAMING}",
}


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
    for seed, (name, options) in enumerate(COLLECTIONS.items(), 1):
        where = "--seed", seed, "--out", given.folder / name
        arena("eye", "collect", "--game", "doom", "--eye", "off", *options.split(), *where, *jobs)
    arena("eye", "onboard", given.folder, "--wait", 0)
    given.out.write_bytes((given.folder / "eye.json").read_bytes())


if __name__ == "__main__":
    main()
