"""What a tank's pilot sees and does."""

from pilot.tank.types import Action, Observation, Shot, Tank
from pilot.tank.world import Obstacle, World

__all__ = ["Action", "Observation", "Obstacle", "Shot", "Tank", "World"]
