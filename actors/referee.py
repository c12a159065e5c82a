"""The actor that scores a match and writes its black box, behind the host's back and at its own pace."""

from contextlib import closing

from actors.attempt import Attempt
from actors.wire import Link
from arena.blackbox import file
from arena.blackbox.summary import Summary
from arena.match.messages import Bulletin
from arena.match.referee import Referee


class RefereeActor:
    def play(self, attempt: Attempt) -> tuple[Summary, str]:
        """The match's summary, and the checksum of its black box."""
        with (
            closing(Referee(attempt.plan, attempt.output, attempt.site.builds)) as referee,
            closing(Link[Bulletin](attempt.referee_address, Bulletin, "the host", None, listen=True)) as host,
        ):
            while True:
                bulletin = host.receive()
                referee.read(bulletin)
                if bulletin.last:
                    break
        return referee.summary(), file.checksum((attempt.output / file.NAME).read_bytes())
