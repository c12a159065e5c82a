import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support import require_game

ROOT = Path(__file__).parents[2]


def test_an_installed_wheel_builds_its_bridge_and_runs_a_campaign(tmp_path):
    require_game("bzflag")
    uv, site = [sys.executable, "-m", "uv", "--quiet"], tmp_path / "site packages"
    subprocess.run([*uv, "build", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run([*uv, "pip", "install", "-p", sys.executable, "--no-deps", "--target", site, wheel], check=True)
    environment = {**os.environ, "PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "my cache")}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert run(sys.executable, "-c", "import arena, pilot; print(pilot.__file__)").startswith(str(site))
    printed = run(site / "bin" / "arena", "campaign", "--matches", "1", "--seconds", "3", "--tanks", "2", "--json")
    assert json.loads(printed)["complete"]
    assert len(list((tmp_path / "my cache").rglob("bridge-*.so"))) == 2
