"""What the pilot of a role-playing game sees and does."""

from pilot.rpg.commands import SCRATCH_SLOTS, START_SLOT, VERBS, Command, Point, Verb
from pilot.rpg.legal import legal_commands, refusal
from pilot.rpg.observation import (
    Answer,
    Combat,
    Creature,
    Dialogue,
    Exit,
    Hero,
    Item,
    Observation,
    Probe,
    Quest,
    Saves,
    Thing,
)

__all__ = [
    "SCRATCH_SLOTS",
    "START_SLOT",
    "VERBS",
    "Answer",
    "Combat",
    "Command",
    "Creature",
    "Dialogue",
    "Exit",
    "Hero",
    "Item",
    "Observation",
    "Point",
    "Probe",
    "Quest",
    "Saves",
    "Thing",
    "Verb",
    "legal_commands",
    "refusal",
]
