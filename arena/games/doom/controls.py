"""Turns actions into the engine's buttons, so that every shot follows from a recorded trigger."""

import math

from pilot.shooter import Action, Player
from pilot.shooter.physics import AUTOMATIC, FIST, ROUNDS_A_SHOT, TICS_PER_SECOND, TURN_RATE
from pilot.shooter.types import SLOTS

FULL_FORWARD, FULL_STRAFE = 50, 40
"""What the engine's keys give at a run."""
FULL_TURN = math.degrees(TURN_RATE) / TICS_PER_SECOND


class Controls:
    def __init__(self) -> None:
        self._movement = [0.0, 0.0, 0.0]
        self._fire = self._use = self._fired = self._used = False
        self._weapon: int | None = None

    def fires(self, action: Action, me: Player) -> bool:
        """The trigger reaches the engine only if the weapon is ready, or is automatic and already firing."""
        loaded = me.weapon == FIST or me.weapons.get(me.weapon, 0) >= ROUNDS_A_SHOT.get(me.weapon, 1)
        return action.fire and me.alive and loaded and (me.ready or (self._fired and me.weapon in AUTOMATIC))

    def set(self, action: Action, me: Player, hold_fire: bool) -> None:
        self._movement = [
            round(_share(action.forward) * FULL_FORWARD),
            -round(_share(action.strafe) * FULL_STRAFE),
            -_share(action.turn) * FULL_TURN,
        ]
        self._fire = not hold_fire and self.fires(action, me)
        # The engine takes a held key as one press, so a second needs a turn between.
        self._use, self._weapon = action.use and not self._used, action.weapon

    def take(self) -> list[float]:
        """The engine's `BUTTONS` for one turn."""
        buttons = [*self._movement, self._fire, self._use, *(slot == self._weapon for slot in SLOTS)]
        self._fired, self._used = self._fire, self._use
        self._fire, self._use, self._weapon = False, False, None
        return buttons


def _share(value: float) -> float:
    return min(max(value, -1.0), 1.0)
