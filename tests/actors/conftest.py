from pathlib import Path

import pytest

from tests.actors.lab import Lab, NoNamespaces
from tests.support import lacking, play_run

DAWDLER = '''
import socket, time
from contextlib import suppress
from pathlib import Path
from fake_game import Action
from eye.claims import Verdict

class Dawdler:
    """In the first attempt at each match it leaves a flag, and dawdles until that is taken away."""

    def __init__(self, seed, flags):
        self.flags, self.seed, self.flag = Path(flags), seed, None

    def act(self, observation):
        met = self.flags / f"met-{self.seed}"
        if observation.tick == 0 and self.flags.exists() and not met.exists():
            self.flag = self.flags / f"dawdling-{socket.gethostname()}-{self.seed}"
        if self.flag and observation.tick == 20:
            met.touch()
            self.flag.touch()
        if self.flag and observation.tick < 20:
            time.sleep(0.03)  # so that the host's first heartbeat has come
        with suppress(FileNotFoundError):  # the flag is taken away
            for _ in range(int((self.flags / "naps").read_text()) if self.flag else 0):
                self.flag.stat()
                time.sleep(0.05)
        return Action(self.seed % 7 / 7, observation.tick % 9 == 0)

class Eye:
    def judge(self, frames):
        return [[Verdict(c.id, "seen" if any(f.patches[0].rgb) else "not_seen") for c in f.claims] for f in frames]
'''


class Campaign:
    """Of the fake game, with a user's pilot and eye."""

    def __init__(self, folder):
        self.desk, self.flags = folder / "desk", folder / "flags"
        self.out, self.spec = self.desk / "out", self.desk / "spec.toml"
        (self.desk / "mine").mkdir(parents=True)
        (self.desk / "mine" / "pilot.py").write_text(DAWDLER)
        self.spec.write_text(
            f'game = "fake"\nseconds = 10\nred = "mine:Dawdler,flags={self.flags}"\neye = "mine:Eye"\n'
            "trust_eye = true\n"
        )

    def undisturbed(self, matches, engine_stall=60, pilot_stall=60):
        """Digests, from this process alone. Afterwards these limits hold, and the pilot dawdles well within them."""
        run = play_run(self.desk / "undisturbed", spec=self.spec, matches=matches)
        with self.spec.open("a") as spec:
            spec.write(f"engine_stall_seconds = {engine_stall}\npilot_stall_seconds = {pilot_stall}\n")
        self.flags.mkdir()
        (self.flags / "naps").write_text(str(4 * pilot_stall))
        return {match.id: match.digest for match in run.matches}

    def arguments(self, matches, *more):
        return "campaign", self.spec, "--matches", matches, "--out", self.out, *more

    def dawdling(self, node="*"):
        return list(self.flags.glob(f"dawdling-{node}-*"))

    def hurry(self):
        self.flags.rename(Path(f"{self.flags}-gone"))


@pytest.fixture
def campaign(tmp_path):
    return Campaign(tmp_path)


@pytest.fixture
def lab():
    try:
        lab = Lab()
    except NoNamespaces as error:
        lacking(str(error))
    with lab:
        yield lab


@pytest.fixture
def machine(lab):
    return lab.machine("ws1")
