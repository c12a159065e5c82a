"""The actor that makes a node ready for a run, and hands over what its matches leave."""

import shutil
import socket
import subprocess

from actors.attempt import Attempt, Site
from actors.home import AtHome
from arena.errors import BadInput
from arena.games import find_game
from arena.guests.snapshot import Files, write_files
from arena.janitor import janitor_command, make_scratch


class KeeperActor(AtHome):
    def prepare(self, game_name: str, inputs: Files) -> Site:
        game = find_game(game_name)
        if problems := game.problems():
            raise BadInput("; ".join(f"{problem.what}: run `{problem.mend}`" for problem in problems))
        site = Site(socket.gethostname(), make_scratch(), game.prepare())
        self._janitor = subprocess.Popen(janitor_command(site.folder), stdin=subprocess.PIPE, start_new_session=True)
        write_files(site.inputs, inputs)
        return site

    def collect(self, attempt: Attempt) -> Files:
        """The attempt's output. Its folder is removed."""
        paths = (path for path in attempt.output.rglob("*") if path.is_file())
        files = {path.relative_to(attempt.output).as_posix(): path.read_bytes() for path in paths}
        shutil.rmtree(attempt.folder, ignore_errors=True)
        return files
