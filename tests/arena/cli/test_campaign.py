"""The command line, from the outside, on the real engine and a real Ray."""

import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

import arena as api
from arena.blackbox.summary import summarise
from arena.errors import BadInput
from tests.support import arena, arena_command, play_match, require_game

SPEC = {"seconds": 8, "tanks": "2,3", "seed": 5}
FLAGS = [word for name, value in SPEC.items() for word in (f"--{name}", value)]


def left_in(temp):
    """Files, and processes that were started with this as their temporary folder."""
    processes = [p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get("TMPDIR") == temp]
    return [*Path(temp).iterdir(), *processes]


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    require_game("bzflag")
    out = tmp_path_factory.mktemp("campaign") / "my run é"
    with TemporaryDirectory(dir="/tmp") as temp:
        done = arena("campaign", *FLAGS, "--matches", 2, "--jobs", 2, "--out", out, "--json", TMPDIR=temp)
        left = left_in(temp)
    assert done.returncode == 0, done.stderr
    return out, json.loads(done.stdout), done.stderr, left


def test_it_prints_one_object_and_leaves_a_black_box_for_each_match(campaign):
    out, printed, progress, _ = campaign
    assert (printed["game"], printed["seed"], printed["complete"], printed["game_seconds"]) == ("bzflag", 5, True, 16)
    assert [(match["id"], match["status"], match["attempts"], match["seats"]) for match in printed["matches"]] == [
        (1, "done", 1, 2),
        (2, "done", 1, 3),
    ]
    assert set(printed["eye"]) == {"visible", "visible_confirmed", "visible_abstained", "hidden", "hidden_confirmed"}
    for match in printed["matches"]:
        assert (out / match["blackbox"]).is_file()
        assert summarise(api.load(out).blackbox(match["id"])).digest == match["digest"]
        assert [(team, *scores) for team, scores in match["scores"].items()] == [
            ("red", "kills", "deaths"),
            ("blue", "kills", "deaths"),
        ]
    assert "2 of 2 matches" in progress


def test_no_process_or_scratch_folder_is_left(campaign):
    assert campaign[3] == []


def test_status_says_the_same(campaign):
    out, printed, _, _ = campaign
    assert json.loads(arena("status", out, "--json").stdout) == printed
    assert "2 of 2 matches played, complete" in arena("status", out).stdout


def test_a_different_spec_there_is_refused_by_name(campaign):
    refused = arena("campaign", *FLAGS, "--matches", 2, "--out", campaign[0], "--red", "radar")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "red was not given and is now 'radar'" in refused.stderr


def test_one_job_from_python_and_no_ray_at_all_give_the_same_digests(campaign, tmp_path):
    reports = []
    run = api.run_campaign(**SPEC, matches=2, jobs=1, out=tmp_path / "run", on_progress=reports.append)
    digests = [match["digest"] for match in campaign[1]["matches"]]
    assert [match.digest for match in run.matches] == digests
    assert play_match(tmp_path, **SPEC, match=2).summary.digest == digests[1] != digests[0]
    assert reports[-1].ended == 2


def test_an_interrupted_run_resumes_with_the_command_that_it_prints(tmp_path):
    with TemporaryDirectory(dir="/tmp") as temp:
        running = subprocess.Popen(
            [
                "env",
                f"TMPDIR={temp}",
                *arena_command(*["campaign", "--game", "fake", "--matches", "20", "--seconds", "30", "--json"]),
            ],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while not (first := next(tmp_path.glob("runs/*/matches/0001/result.json"), None)):
            assert running.poll() is None
            time.sleep(0.02)
        assert left_in(temp)
        running.send_signal(signal.SIGINT)
        said = running.communicate()[1]
        assert (running.returncode, left_in(temp)) == (130, [])
    assert not api.load(first.parents[2]).complete
    written = first.stat().st_mtime_ns
    resumed = arena(*shlex.split(said.partition("To resume: ")[2])[1:], cwd=tmp_path)
    assert [match["id"] for match in json.loads(resumed.stdout)["matches"]] == list(range(1, 21))
    assert first.stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["campaign", "--matches", "many"], "matches: it should be a valid integer"),
        (["campaign", "--players", "1"], "takes 2 to 32 seats"),
        (["campaign", "--set", "night"], "NAME=VALUE"),
        (["campaign", "missing.toml"], "missing.toml: No such file"),
        (["campaign", "--colour", "red"], "--colour"),
        (["ab", "--a", "rules"], "b: Field required"),
        (["status", "."], "not a run's folder"),
        (["setup", "chess"], "no game 'chess'"),
    ],
)
def test_bad_input_exits_2_before_anything_starts(tmp_path, arguments, complaint):
    refused = arena(*arguments, cwd=tmp_path)
    assert (refused.returncode, refused.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert complaint in refused.stderr and "Traceback" not in refused.stderr


def test_a_folder_of_other_things_is_not_written_to(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(BadInput, match="neither empty nor a run's folder"):
        api.run_campaign(game="fake", out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_the_doctor_plays_a_moment_and_names_what_is_missing(tmp_path):
    require_game("bzflag")
    assert arena("doctor", "--game", "bzflag").stdout.startswith("bzflag: ready\n")
    without_compiler = arena("doctor", "--game", "bzflag", PATH=str(tmp_path))
    assert without_compiler.returncode == 2
    assert "cc is not installed" in without_compiler.stdout and "arena setup bzflag" in without_compiler.stdout


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("arena.cli", {"numpy", "pydantic", "ray", "zmq", "numba", "scipy"}),
        ("arena.match.seat, arena.games.bzflag.client, pilot.tank.rules", {"numba", "scipy", "lightgbm", "pydantic"}),
    ],
)
def test_help_and_seats_import_nothing_heavy(modules, heavy):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"], text=True)
    assert not heavy & set(loaded.split())
