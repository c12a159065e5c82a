"""The pilot that sends random legal commands. It is a baseline, and a way to shake out an engine."""

import random

from msgspec.structs import replace

from pilot.rpg.commands import Command, Verb
from pilot.rpg.legal import legal_commands
from pilot.rpg.observation import Observation

WEIGHTS: dict[Verb, float] = {"attack": 3, "drop": 0.1, "save": 0.03, "load_on_death": 0.02, "reload": 0.01}
"""Against 1 for any other verb. Saves and loads are rare, so that it gets somewhere between them."""
PERSISTENCE = 0.97
"""The chance, at each decision, of letting the last command run on."""


class Random:
    def __init__(self, seed: int) -> None:
        self._dice = random.Random(seed)

    def act(self, observation: Observation) -> Command | None:
        dice = self._dice
        if observation.hero.doing and dice.random() < PERSISTENCE:
            return None
        # Verbs in a weighted random order: the first that has a legal command is as likely as its weight says.
        for verb in sorted(observation.verbs, key=lambda verb: dice.expovariate(WEIGHTS.get(verb, 1))):
            if commands := legal_commands(observation, verb):
                return replace(dice.choice(commands), run=dice.random() < 0.5)
        return None
