"""Metrics that several games share."""

from collections.abc import Mapping

from arena.games.interface import Metric


def _kill_share(scores: Mapping[str, float]) -> float:
    """The 1 keeps a lone kill from counting as much as a rout."""
    return (scores["kills"] - scores["deaths"]) / (scores["kills"] + scores["deaths"] + 1)


KILL_SHARE = Metric(_kill_share, -1, 1, "(kills - deaths) / (kills + deaths + 1)")
