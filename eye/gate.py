"""The labels, and the gate that an eye must pass before a pilot may act on it."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple

from eye.claims import Claim, Verdict

Sight = Literal["visible", "partial", "hidden"]

VISIBLE_FROM = 0.5
HIDDEN_UP_TO = 0.05
MIN_RECALL = 0.98
MAX_FALSE_RATE = 0.005
MIN_CLAIMS = 1000


def sight(visible: float, glow: float) -> Sight:
    """The label of an object, from the share that depth shows and the share that lies under a glow."""
    shown = visible * (1 - glow)
    if shown >= VISIBLE_FROM:
        return "visible"
    return "hidden" if shown <= HIDDEN_UP_TO else "partial"


class Tally(Struct):
    """Graded claims. Only a claim's flags take it out of the gate's count: an eye's own abstention is a miss.

    `visible` includes the flagged claims, and `visible_abstained` counts them. A flagged hidden claim would dilute
    the false rate, so it counts only if the eye confirms it.
    """

    visible: int = 0
    visible_confirmed: int = 0
    visible_abstained: int = 0
    hidden: int = 0
    hidden_confirmed: int = 0

    def add(self, claim: Claim, sight: Sight, verdict: Verdict) -> None:
        seen = verdict.answer == "seen"
        if sight == "visible":
            self.visible += 1
            if claim.flags:
                self.visible_abstained += 1
            else:
                self.visible_confirmed += seen
        elif sight == "hidden" and (seen or not claim.flags):
            self.hidden += 1
            self.hidden_confirmed += seen

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def visible_graded(self) -> int:
        return self.visible - self.visible_abstained

    @property
    def recall(self) -> float | None:
        return self.visible_confirmed / self.visible_graded if self.visible_graded else None

    @property
    def strict_recall(self) -> float | None:
        """Recall when a flagged visible claim counts as a miss too."""
        return self.visible_confirmed / self.visible if self.visible else None

    @property
    def false_rate(self) -> float | None:
        return self.hidden_confirmed / self.hidden if self.hidden else None

    @property
    def shortfalls(self) -> list[str]:
        """Each reason why the gate is not passed."""
        found = [
            f"{count:,} {label} claims of the {MIN_CLAIMS:,} needed"
            for label, count in (("visible", self.visible_graded), ("hidden", self.hidden))
            if count < MIN_CLAIMS
        ]
        if self.recall is not None and self.recall < MIN_RECALL:
            found.append(f"recall {self.recall:.4f} is under {MIN_RECALL}")
        if self.false_rate is not None and self.false_rate > MAX_FALSE_RATE:
            found.append(f"{self.false_rate:.3%} of hidden claims confirmed is over {MAX_FALSE_RATE:.1%}")
        return found

    @property
    def errs_too_often(self) -> bool:
        """Whether there are claims enough for the gate, and it fails all the same."""
        return min(self.visible_graded, self.hidden) >= MIN_CLAIMS and not self.passed

    @property
    def passed(self) -> bool:
        return not self.shortfalls

    @property
    def summary(self) -> str:
        if not self.passed:
            return "has not passed the gate: " + "; ".join(self.shortfalls)
        return (
            f"passed the gate: recall {self.recall:.4f} on {self.visible_graded:,} visible claims, "
            f"{self.hidden_confirmed:,} of {self.hidden:,} hidden claims confirmed"
        )
