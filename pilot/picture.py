"""The view that a pilot may ask for."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray


class Picture(Struct, frozen=True):
    """The whole screen, without the game's HUD."""

    width: int
    height: int
    rgb: bytes

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """A read-only array of rows, columns and red, green, blue."""
        return np.frombuffer(self.rgb, np.uint8).reshape(self.height, self.width, 3)
