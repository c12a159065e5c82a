"""How far a run has got, as its coordinator reports while it plays."""

from msgspec import Struct


class Progress(Struct, frozen=True):
    """`playing` gives the share played of each match that is under way. `notices` are new since the last report."""

    ended: int
    planned: int
    playing: dict[int, float]
    notices: list[str]
    over: bool = False

    @property
    def played(self) -> float:
        return self.ended + sum(self.playing.values())
