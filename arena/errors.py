"""Errors that users see."""


class BadInput(ValueError):
    """An option, file or set-up that the user must mend. The command exits with status 2."""


class EngineFault(RuntimeError):
    """An engine, actor or node failed. It voids the attempt, and the match is played again from its seed."""
