"""What the hero has done. A load takes it back, so a copy is kept with each save."""

from collections import Counter
from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field


@dataclass
class Journal:
    closed: set[int] = field(default_factory=set)
    """Steps of the plan."""
    handled: set[Hashable] = field(default_factory=set)
    """Things that were searched, used or dropped."""
    met: dict[Hashable, int] = field(default_factory=dict)
    """Each person spoken to, with how much the quest list then held."""
    said: Counter[tuple[str, str]] = field(default_factory=Counter)

    def copy(self) -> "Journal":
        return Journal(**{name: copy(value) for name, value in vars(self).items()})
