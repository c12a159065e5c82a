"""A pilot that trusts its radar: it fights as `rules` does, but takes no account of what stands in the line of fire."""

from pilot.tank.gunnery import Aim
from pilot.tank.rules import Rules
from pilot.tank.types import Observation, Tank


class Radar(Rules):
    def exposed(self, seen: Observation, tank: Tank) -> bool:
        return True

    def reaches(self, seen: Observation, aim: Aim) -> bool:
        return True
