"""Opens the eye that a plan names: a learnt file here, or a user's class in a child process."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from arena.guests.process import Guest, GuestFailed, Invitation
from arena.plan import EyePlan, Limits
from eye.claims import Frame, Verdict, Witness


class ChildEye:
    def __init__(self, guest: Guest) -> None:
        self._guest = guest
        guest.answer(type(None))

    def judge(self, frames: Sequence[Frame]) -> list[list[Verdict]]:
        """One frame at a time, so that no answer can depend on which frames happened to arrive together."""
        return [self._judge(frame) for frame in frames]

    def _judge(self, frame: Frame) -> list[Verdict]:
        self._guest.ask([frame])
        answers = self._guest.answer(list[list[Verdict]])
        if [[verdict.id for verdict in verdicts] for verdicts in answers] != [[claim.id for claim in frame.claims]]:
            raise GuestFailed("returned nonsense: it must give one verdict for each claim, in order")
        return answers[0]


@contextmanager
def open_eye(plan: EyePlan, inputs: Path, folder: Path, limits: Limits) -> Iterator[Witness]:
    if plan.windows is not None:
        from eye import Eye

        yield Eye.load(inputs / plan.source.path)
        return
    with closing(Guest(Invitation("eye", "", plan.source, str(inputs), {}, limits.pilot_cpu), folder, limits)) as guest:
        yield ChildEye(guest)
