import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from arena.cli.eye import app
from arena.errors import BadInput
from arena.eyes.shipped import shipped_eyes
from arena.games import find_game
from eye import Eye
from eye.pictures import COLOURS
from tests.eye.scenes import random_scene

OWN_EYE = """
from eye import Verdict

class Credulous:
    def judge(self, frames):
        return [[Verdict(claim.id, "seen") for claim in frame.claims] for frame in frames]
"""


def run(*arguments, status=0):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def colours_in(path):
    with Image.open(path) as image:
        return {colour for _, colour in image.getcolors(1 << 24)}


@pytest.mark.parametrize("game", shipped_eyes())
def test_each_shipped_eye_loads_has_passed_and_fits_its_game(game):
    model = Eye.load(shipped_eyes()[game]).model
    model.require_camera(find_game(game).camera)
    assert model.passed
    assert model.teacher == find_game(game).teacher().version
    assert "passed the gate" in run("status", game)


def test_status_gives_intervals_divisions_and_every_rule(eye_file):
    found = json.loads(run("status", eye_file, "--json"))
    assert found["recall"]["interval"][0] < found["recall"]["rate"] <= found["recall"]["interval"][1]
    text = run("status", eye_file.parent, "--rules")
    for part in ("Fold", "Distance", "in_wall", "95% by group", *found["rules"], *found["aim_rules"]):
        assert part in text


def test_status_grades_a_class_and_draws_its_errors(copy_samples, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "mine.py").write_text(OWN_EYE)
    own, sheet = f"{tmp_path}/own/mine.py:Credulous", tmp_path / "sheet.png"
    found = json.loads(run("status", own, "--samples", copy_samples(range(5)), "--sheet", sheet, "--json"))
    assert (found["recall"]["rate"], found["false_rate"]["rate"], found["passed"]) == (1, 1, False)
    with Image.open(sheet) as image:
        assert image.height > 200


def test_judge_answers_a_sample_and_draws_the_verdicts(eye_file, toy_samples, tmp_path):
    found = json.loads(run("judge", toy_samples / "frame0.png", "--eye", eye_file, "-o", tmp_path / "a.png", "--json"))
    truths = random_scene(0)[0].objects
    pairs = {(one.sight, verdict["answer"]) for one, verdict in zip(truths, found["verdicts"], strict=True)}
    assert {pair for pair in pairs if pair[0] != "partial"} == {("visible", "seen"), ("hidden", "not_seen")}
    assert {COLOURS["seen"], COLOURS["not_seen"]} <= colours_in(tmp_path / "a.png")


def test_judge_takes_a_plain_list_and_refuses_an_unpassed_eye(unpassed_eye, toy_samples, tmp_path):
    (tmp_path / "claims.json").write_text('[{"kind": "dragon", "distance": 9, "bearing": 0}]')
    command = "judge", toy_samples / "frame0.png", tmp_path / "claims.json", "--eye", unpassed_eye
    with pytest.raises(BadInput, match="has not passed the gate"):
        run(*command)
    assert run(*command, "--allow-unpassed") == "0: dragon at 9: cannot judge (unknown kind)\n"


def test_learn_writes_an_eye_that_has_not_passed_and_check_ignores_it(copy_samples):
    folder = copy_samples(range(30))
    assert "has not passed the gate" in run("learn", folder, status=1)
    assert (folder / "eye.errors.png").exists()
    assert "30 sound samples in 8 named groups, and 0 bad" in run("check", folder)
    (folder / "frame2.png").write_text("oops")
    assert "frame2.png: cannot read the picture" in run("check", folder, status=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("status", "no-such-game"), "not a game that ships an eye"),
        (("status", "--sheet", "a.png"), "needs --samples"),
        (("learn", "no-such-folder"), "no such folder"),
        (("onboard", "no-such-folder"), "no such folder"),
        (("judge", "no-such.png"), "no-such.json: cannot read"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(BadInput, match=cause):
        run(*arguments)
