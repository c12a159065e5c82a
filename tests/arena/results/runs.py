"""The names, pilots and eyes of the runs that these tests show, and ways to damage a run."""

import shutil

from arena.blackbox.file import NAME

TEAM = "=\"<img src=x onerror=alert(1)>'</script>"
OTHER_TEAM = "<a href='x'>é</a>&amp;,{{7*7}}"
PILOT_FILE = '=1+1 <b id="planted">\'x.py'
MAP_FILE = '=<i id="planted">\'y.bzw'
NOTE = "@SUM(1) </script><img src=x onerror=alert(1)>"

SQUINTING_EYE = """
from eye import Verdict

class Eye:
    '''Right on most looks, and wrong for a while now and then.'''
    looks = 0

    def judge(self, frames):
        self.looks += 1
        bright = any(frames[0].patches[0].rgb) != (self.looks % 47 < 7)
        return [[Verdict(0, "seen" if bright else "not_seen", "" if bright else "=dark", box=(12, 4, 20, 12))]]

class Blind:
    def judge(self, frames):
        return [[Verdict(claim.id, "not_seen") for claim in frames[0].claims]]
"""

CALLER = f"""
import random
from fake_game import Action

class Pilot:
    def __init__(self, seed, quits=False):
        self.dice, self.quits = random.Random(seed), quits

    def act(self, observation):
        if self.quits and observation.tick == 12:
            raise RuntimeError("<u id='planted'>tired</u>")
        self.note = {NOTE!r}
        return None if observation.tick == 3 else Action(0.9, self.dice.random() < 0.4)
"""

GUNNER = """
from pilot.tank import Action

class Pilot:
    '''Turns on the nearest enemy and fires, whatever stands between them. It asks for pictures and ignores them.'''
    wants_picture = True

    def __init__(self, seed):
        pass

    def act(self, observation):
        me = observation.me
        target = min(observation.enemies, key=me.distance_to, default=None)
        if target:
            turn = me.turn_to(target.x, target.y)
            return Action(0.2, 6 * turn, abs(turn) < 0.4, target.id)
"""

YARD = """
world
  name "=<i>yard</i>"
  size 100
end
box
  name '=<i>wall</i>'
  position 0 0 0
  size 6 45 12
end
"""


def copy_of(run, folder):
    return shutil.copytree(run.path, folder / "copy")


def box_of(folder, match):
    return folder / "matches" / f"{match:04}" / NAME


def flip_a_byte(path, share=0.5):
    content = bytearray(path.read_bytes())
    content[int(share * len(content))] ^= 0xFF
    path.write_bytes(content)


def cut_short(path, share=0.6):
    content = path.read_bytes()
    path.write_bytes(content[: int(share * len(content))])
