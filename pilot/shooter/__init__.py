"""What the pilot of a first-person shooter sees and does."""

from pilot.shooter.confirm import confirm
from pilot.shooter.level import Heights, Level, Line
from pilot.shooter.types import Action, Observation, Player, Thing

__all__ = ["Action", "Heights", "Level", "Line", "Observation", "Player", "Thing", "confirm"]
