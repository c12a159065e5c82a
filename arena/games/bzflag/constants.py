"""What every part of the adapter agrees on."""

from eye.claims import Camera

TICKS_PER_SECOND = 21
CAMERA = Camera(640, 400, 60.0)
COLOURS = ("red", "blue", "green", "purple")
POINT_BLANK = 12.0
"""Metres. Nearer than this, the fire gate trusts the map's line of sight in place of the eye."""
