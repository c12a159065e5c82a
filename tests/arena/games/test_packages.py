"""Installing, with stand-ins for the system's own commands."""

import pytest

from arena.errors import BadInput
from arena.games import find_game, readiness


@pytest.fixture
def system(tmp_path, monkeypatch):
    def make(installed="", failing=None):
        scripts = {name: f'echo {name} "$@" >> {tmp_path}/log' for name in ("apt-get", "systemctl")}
        scripts |= {"sudo": '"$@"', "env": 'shift; "$@"', "dpkg-query": f"echo '{installed or 'none absent 0'}'"}
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\nexit {int(name == failing)}\n")
            (tmp_path / name).chmod(0o700)
        monkeypatch.setenv("PATH", str(tmp_path))
        return tmp_path / "log"

    return make


def test_the_game_server_is_masked_before_its_package_can_start_it(system, capsys):
    log = system()
    readiness.set_up(find_game("bzflag"))
    first, *_, last = log.read_text().splitlines()
    assert first == "systemctl --quiet mask bzflag.service"
    assert "install" in last and "bzflag-server" in last
    assert "bzflag-server" in capsys.readouterr().err


def test_a_server_that_the_user_installed_is_left_alone(system):
    log = system(installed="bzflag-server installed 2.4.26")
    readiness.set_up(find_game("bzflag"))
    assert "bzflag-client" in log.read_text()
    assert "systemctl" not in log.read_text() and "bzflag-server" not in log.read_text()


def test_nothing_is_installed_if_the_server_cannot_be_masked(system):
    log = system(failing="systemctl")
    with pytest.raises(BadInput, match=r"could not mask bzflag\.service"):
        readiness.set_up(find_game("bzflag"))
    assert "apt-get" not in log.read_text()
