"""What every part of the Doom adapter agrees on."""

from eye.claims import Camera

CAMERA = Camera(320, 240, 90.0)
TALL = 1.2
"""The engine draws heights this much larger than widths, as Doom's monitors did."""
LOOK_EVERY = 5
DEPTH_STEP = 7.27
"""Map units in one level of the depth buffer."""
