"""The actor that makes a node ready for a run, and hands over what its matches leave."""

import shutil
import socket
import subprocess

from actors.attempt import Attempt, Site
from arena.games import find_game, readiness
from arena.guests.snapshot import Files, write_files
from arena.janitor import janitor_command, make_scratch


class KeeperActor:
    def prepare(self, game_name: str, inputs: Files) -> Site:
        builds = readiness.require(find_game(game_name))
        site = Site(socket.gethostname(), make_scratch(), builds)
        self._janitor = subprocess.Popen(janitor_command(site.folder), stdin=subprocess.PIPE, start_new_session=True)
        write_files(site.inputs, inputs)
        return site

    def collect(self, attempt: Attempt) -> Files:
        """The attempt's output. Its folder is removed."""
        paths = (path for path in attempt.output.rglob("*") if path.is_file())
        files = {path.relative_to(attempt.output).as_posix(): path.read_bytes() for path in paths}
        shutil.rmtree(attempt.folder, ignore_errors=True)
        return files
