"""The pilot that does nothing, in any game."""


class Idle:
    def __init__(self, seed: int) -> None:
        pass

    def act(self, observation: object) -> None:
        return None
