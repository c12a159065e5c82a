"""The role-playing games' rule pilot. It may pursue only what a page licenses, and knows no game's story."""

from pilot.rpg.rules.pilot import Rules

__all__ = ["Rules"]
