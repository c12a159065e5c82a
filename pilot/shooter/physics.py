"""The player's body and weapons. Map units, seconds and radians."""

import math

TICS_PER_SECOND = 35
RADIUS, HEIGHT = 16.0, 56.0
STEP = 24.0
"""The highest ledge that a player walks up."""
USE_RANGE = 64.0
FRICTION = 0.90625
"""The share of its speed that a player keeps from one tic to the next."""
FORWARD_THRUST, SIDE_THRUST = 54.6875, 43.75
"""Speed gained in one tic at a full run."""
TURN_RATE = math.tau
"""The engine lets a mouse turn at any rate. This limit is the arena's."""

FIST, PISTOL, SHOTGUN, CHAINGUN, ROCKETS, PLASMA, BFG = range(1, 8)
"""The weapons' slots. The chainsaw shares the fist's, and the super shotgun the shotgun's."""
AUTOMATIC = (CHAINGUN, PLASMA)
ROUNDS_A_SHOT = {BFG: 40}
MISSILE_SPEEDS = {ROCKETS: 700.0, PLASMA: 875.0, BFG: 875.0}
