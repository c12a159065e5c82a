"""What the shared client needs of one running role-playing game."""

from typing import NamedTuple, Protocol

from arena.games.display import Board
from pilot.picture import Picture
from pilot.rpg import Answer, Command, Observation


class Counters(NamedTuple):
    """As counted on the engine's side, since the starting save was loaded."""

    saves: int
    failed_saves: int
    loads: int


class Adventure(Protocol):
    """It is built with the hero standing in the starting save. Any method raises `EngineFault` if the engine fails."""

    @property
    def dead(self) -> bool:
        """While the hero is dead, only `picture`, `load` and `close` are called."""

    @property
    def over(self) -> bool:
        """Whether the story has ended. After that, only `close` is called."""

    def counters(self) -> Counters: ...

    def survey(self) -> Observation:
        """The client fills in `time`, `interval`, `saves` and `picture`.

        `messages` are those since the last survey. `answer` is set only if a command had to be given up since then.
        """

    def board(self) -> Board | None:
        """The current map from above, with y negated, for the viewer."""

    def perform(self, command: Command) -> Answer:
        """A command that the last survey allows, other than `save`, `load_on_death` and `reload`."""

    def play(self, ticks: int) -> None:
        """Let time pass. It stops early at a death or at the story's end."""

    def save(self, slot: int) -> None:
        """The counters tell whether it worked."""

    def load(self, slot: int) -> None:
        """From death too, but not from a dialogue. The slot is `START_SLOT` or one that has been saved to."""

    def picture(self) -> Picture | None:
        """The whole screen, at the size of the game's camera. It must not change the game."""

    def close(self) -> None: ...
