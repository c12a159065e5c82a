import json

import av
import fake_game
import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import arena
from arena.blackbox.file import BlackBox, Writer
from arena.blackbox.records import Decision, Look, Trigger
from tests import support
from tests.arena.results import runs


def rewrite(path, change):
    records = list(map(change, BlackBox(path)))
    writer = Writer(path)
    writer.write(records)
    writer.close()


def test_a_real_match_repeats_with_every_verdict_judged_again(tanks):
    done = support.arena("replay", tanks.path, 1, "--json")
    replayed = json.loads(done.stdout)
    assert done.returncode == 0 and replayed["same"] and replayed["digest"] == tanks.matches[0].digest
    assert replayed["prompted"] == [] and replayed["difference"] is None


def test_a_video_shows_what_the_seat_saw_and_the_same_eye_has_the_same_opinion(tanks, tmp_path):
    hold = next(record for record in tanks.blackbox(1) if isinstance(record, Trigger) and record.outcome == "hold")
    eye = next(tanks.folder.inputs.glob("*/eye.json"))
    replayed = arena.replay_match(tanks.path, 1, video=tmp_path / "View.MP4", seat=hold.seat, eye=eye)
    assert replayed.same
    # The pilot asks for a picture at each look, so filming it draws no frame that the match did not.
    assert (replayed.opinion.tally, replayed.opinion.changed, replayed.opinion.turnabouts) == (tanks.eye, 0, [])
    with av.open(str(tmp_path / "View.MP4")) as video:
        frames = {round(frame.time * 21): frame.to_image() for frame in video.decode(video=0)}
    assert len(frames) > 80 and frames[0].size == (640, 400) and max(frames) == 12 * 21 - 3
    (tmp_path / "hold.png").write_bytes(hold.picture)
    seen = np.asarray(Image.open(tmp_path / "hold.png"), float)
    errors = {tick: np.abs(np.asarray(frame.crop(hold.rect)) - seen).mean() for tick, frame in frames.items()}
    assert errors[hold.tick] < 6 and errors[hold.tick] < errors[0] / 2


def test_a_forfeit_repeats_and_no_code_of_the_run_is_run(campaign, tmp_path):
    folder = runs.copy_of(campaign, tmp_path)
    for code in folder.glob("inputs/*/*.py"):
        code.write_text("raise SystemExit")
    replayed = arena.replay_match(folder, 6, video=tmp_path / "view.webm", boxes=True)
    assert campaign.result(6).status == "forfeit" and replayed.same and replayed.prompted == [0, 1]
    with av.open(str(tmp_path / "view.webm")) as video:
        assert len(list(video.decode(video=0))) == 13


def test_a_whole_number_in_an_action_keeps_the_digest(tmp_path, monkeypatch):
    monkeypatch.setattr(fake_game.Caller, "act", lambda pilot, observation: fake_game.Action(1))
    run = support.play_run(tmp_path, game="fake", matches=1, seconds=1)
    assert type(next(r for r in run.blackbox(1) if isinstance(r, Decision)).action["call"]) is int
    assert arena.replay_match(run.path, 1).same


def test_a_changed_action_is_caught_where_it_takes_effect(campaign, tmp_path):
    folder = runs.copy_of(campaign, tmp_path)
    rewrite(
        runs.box_of(folder, 3),
        lambda r: replace(r, action={"call": 0.5, "fire": False}) if isinstance(r, Decision) and r.tick == 40 else r,
    )
    done = support.arena("replay", folder, 3)
    assert done.returncode == 1 and "departs from its record at 0:04.1" in done.stdout


def test_a_changed_verdict_is_caught(tanks, tmp_path):
    folder = runs.copy_of(tanks, tmp_path)
    first = next(record for record in tanks.blackbox(1) if isinstance(record, Look))
    wrong = replace(first, graded=[replace(g, verdict=replace(g.verdict, score=0.123)) for g in first.graded])
    records = [wrong if record == first else record for record in tanks.blackbox(1)]
    writer = Writer(runs.box_of(folder, 1))
    writer.write(record for record in records if getattr(record, "tick", 0) <= first.tick + 6)
    writer.close()
    assert arena.replay_match(folder, 1).difference.what == f"the verdicts of seat {first.seat}"


def test_a_box_cut_short_is_replayed_as_far_as_it_goes(campaign, tmp_path):
    folder = runs.copy_of(campaign, tmp_path)
    runs.cut_short(runs.box_of(folder, 3))
    replayed = arena.replay_match(folder, 3)
    assert (replayed.same, replayed.problem, replayed.difference) == (False, "it is cut short", None)
    assert 2 < replayed.game_seconds < 9


def test_another_eye_is_graded_on_the_same_match(campaign, ab, files):
    match = campaign.result(3)
    replayed = arena.replay_match(campaign.path, 3, eye=f"{files / 'eyes.py'}:Blind")
    opinion = replayed.opinion
    assert replayed.same and opinion.recorded == match.eye
    assert opinion.tally == msgspec.structs.replace(match.eye, visible_confirmed=0, hidden_confirmed=0)
    assert opinion.changed == match.eye.visible_confirmed + match.eye.hidden_confirmed > 0
    assert [(each.seat, each.outcome) for each in opinion.turnabouts] == [(0, "shot")] * match.by_seat[0].shots
    unjudged = arena.replay_match(ab.path, 1, eye=f"{files / 'eyes.py'}:Blind")
    assert unjudged.same and unjudged.opinion.tally.visible == 40


@pytest.mark.parametrize(
    ("match", "options", "complaint"),
    [
        (9, {}, "no match 9"),
        (1, {}, "failed"),
        (2, {"video": "view.mp4", "seat": 2}, "seats 0 to 1"),
        (2, {"video": "view.avi"}, "must end in .mp4"),
        (2, {"video": "view.mp4", "eye": "missing.json"}, "missing.json"),
        (2, {"eye": "off"}, "names no eye"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_file(campaign, tmp_path, monkeypatch, match, options, complaint):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(arena.BadInput, match=complaint):
        arena.replay_match(campaign.path, match, **options)
    assert not list(tmp_path.iterdir())
