"""The test that every game's adapter must pass. Run it with `arena check-game NAME`, or from your own tests."""

from arena.conformance.checks import CHECKS, Trial
from arena.conformance.probe import Nonconforming

__all__ = ["CHECKS", "Nonconforming", "Trial"]
