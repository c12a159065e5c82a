"""Ray's own processes get a private home folder. Actors go back to the user's."""

import os

USER_HOME = "ARENA_USER_HOME"


class AtHome:
    """The base of every actor. Caches, and whatever users' pilots read, are in the real home."""

    def __init__(self) -> None:
        if USER_HOME in os.environ:
            os.environ["HOME"] = os.environ[USER_HOME]

    def ready(self) -> None:
        """Returns once the actor has started."""
