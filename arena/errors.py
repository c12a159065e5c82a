"""Errors that users see."""


class BadInput(ValueError):
    """An option, file or set-up that the user must mend. The command exits with status 2."""


class EngineFault(RuntimeError):
    """An engine, actor or node failed. It voids the attempt, and the match is played again from its seed."""


class Stall(EngineFault):
    """A pilot stopped answering without using its processor. A busy machine can cause that, but not twice alike."""

    def __init__(self, seat: int, tick: int) -> None:
        super().__init__(seat, tick)
        self.seat, self.tick = seat, tick

    def __str__(self) -> str:
        return f"the pilot of seat {self.seat} stalled at tick {self.tick}"
