"""The one error that this package raises for bad input."""


class EyeError(ValueError):
    """A bad eye file, sample or question. The message names the cause."""
