"""Building the report. The other files look at it in a browser."""

import base64
import gzip
import json
import math
import re
from itertools import accumulate

import pytest
from fake_game import FakeGame
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.blackbox.records import State, Trigger
from arena.games.display import Display
from arena.report import file, tracks
from arena.report.pack import boxes_of, read_box
from arena.report.standings import answer_of, lineups_of
from eye.explain import Explainer
from eye.model import read_model
from tests import support
from tests.arena.results import runs


def unpacked(pack):
    end = 4 + int.from_bytes(pack[:4])
    return json.loads(gzip.decompress(pack[4:end])), pack[end:]


def packs_in(path):
    found = re.findall(r'id="pack/([\d-]+)">([^<]*)<', path.read_text(encoding="utf-8"))
    return {key: unpacked(base64.b64decode(text)) for key, text in found}


def test_the_tracks_follow_the_black_box(tanks):
    content, _ = unpacked(read_box(boxes_of(tanks)["1"], 0)[1])
    ticks, places = list(accumulate(content["ticks"])), {}
    for piece, start, xs, ys, _ in content["tracks"]:
        for tick, x, y in zip(ticks[start:], accumulate(xs), accumulate(ys), strict=False):
            places[tick, piece["role"], piece["id"]] = x * content["step"], y * content["step"], piece["alive"]
    for state in (record for record in tanks.blackbox(1) if isinstance(record, State)):
        for tank in state.state["tanks"]:
            x, y, alive = places.pop((state.tick, "player", tank["id"]))
            assert math.dist((x, y), (tank["x"], tank["y"])) < 0.1 and alive == tank["alive"]
        for shot in state.state["shots"]:
            assert math.dist(places.pop((state.tick, "shot", shot["owner"]))[:2], (shot["x"], shot["y"])) < 0.1
    assert not places


def test_the_sight_lines_are_the_verdicts(tanks):
    content, _ = unpacked(read_box(boxes_of(tanks)["1"], 0)[1])
    lines = {
        (tick, seat, target, answer)
        for seat, target, start, end, answer, _ in content["sights"]
        for tick in range(start, end, 3)
    }
    verdicts = tanks.table("verdicts").select(["tick", "seat", "target", "answer"]).to_pylist()
    assert lines == {tuple(row.values()) for row in verdicts}


def test_the_rules_add_up_to_each_recorded_score(tanks):
    explainer = Explainer(read_model(next(tanks.folder.inputs.glob("*/eye.json"))))
    triggers = [r for r in tanks.blackbox(1) if isinstance(r, Trigger) and r.verdict and r.verdict.score is not None]
    assert {trigger.verdict.answer for trigger in triggers} >= {"seen", "not_seen"}
    for trigger in triggers:
        found = explainer.explain(trigger.asked, trigger.target)
        odds = found.others + sum(reason.weight for reason in found.reasons)
        assert 1 / (1 + math.exp(-odds)) == pytest.approx(trigger.verdict.score, abs=1e-9)
        for value, way, limit in re.findall(r"is (\S+) \((over|at most) ([^,)]+)", found.reasons[0].words):
            assert float(value) >= float(limit) if way == "over" else float(value) <= float(limit)


def test_without_its_eye_a_run_says_that_it_has_no_rules(tanks, tmp_path):
    folder = runs.copy_of(tanks, tmp_path)
    next(folder.glob("inputs/*/eye.json")).unlink()
    content, pictures = packs_in(arena.write_report(folder))["1"]
    assert pictures and any("cannot be shown" in (trigger["rules"] or "") for trigger in content["triggers"])


def test_short_of_room_mistakes_and_holds_keep_their_pictures_and_all_keep_their_words(campaign):
    box = boxes_of(campaign)["3"]
    everything, pictures = unpacked(read_box(box, math.inf)[1])
    recorded = [record.picture for record in campaign.blackbox(3) if isinstance(record, Trigger)]
    assert [pictures[slice(*trigger["at"][:2])] for trigger in everything["triggers"]] == recorded
    some, pictures = unpacked(read_box(box, 3000)[1])
    assert 3000 <= len(pictures) < 4000
    assert [trigger["referee"] for trigger in some["triggers"]] == [each["referee"] for each in everything["triggers"]]
    assert all(trigger["mistake"] for trigger in some["triggers"] if "at" in trigger)


def test_past_its_limits_a_report_still_counts_every_match(campaign, tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MOST_REPLAYS", 2)
    monkeypatch.setattr(tracks, "MOST_FRAMES", 10)
    whole, path = arena.load(campaign.path), arena.write_report(campaign.path, tmp_path / "short.html")
    packs, page = packs_in(path), path.read_text(encoding="utf-8")
    assert list(packs) == ["2", "3"] and list(accumulate(packs["2"][0]["ticks"])) == list(range(0, 91, 9))
    assert f"of the\n    {whole.table('shots').num_rows + whole.table('holds').num_rows:,} shots and holds" in page
    assert 'href="#match=3"' in page and 'href="#match=4' not in page


def test_workers_write_the_same_report_as_one_process(ab, tmp_path, monkeypatch):
    assert support.arena("report", ab.path, "-o", tmp_path / "several.html").returncode == 0
    monkeypatch.setattr(file, "MOST_WORKERS", 1)
    assert arena.write_report(ab.path, tmp_path / "one.html").read_bytes() == (tmp_path / "several.html").read_bytes()


def test_a_report_that_fails_loses_nothing(campaign, tmp_path, monkeypatch, caplog):
    run = arena.load(runs.copy_of(campaign, tmp_path))
    (run.path / "report.html").write_text("the last one")
    before = sorted(run.path.rglob("*"))

    def fill_the_disk(*arguments, **options):
        yield "<!doctype html>"
        raise OSError("No space left on device")

    monkeypatch.setattr("arena.report.render.render_page", fill_the_disk)
    assert file.leave_report(run) is run and "No space left" in caplog.text
    assert (run.path / "report.html").read_text() == "the last one" and sorted(run.path.rglob("*")) == before


def test_a_display_that_raises_spoils_only_its_match(campaign, tmp_path, monkeypatch):
    class Faulty(Display):
        def draw(self, state):
            return 1 / 0 if self.plan.id == 3 else None

    monkeypatch.setattr(FakeGame, "display", lambda game: Faulty)
    packs = packs_in(arena.write_report(campaign.path, tmp_path / "report.html"))
    problems = {key: content["problem"] for key, (content, _) in packs.items() if key.isdigit()}
    assert "ZeroDivisionError" in problems.pop("3") and set(problems.values()) == {None}


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_any_damage_is_named_and_never_raised(campaign, files, share, cut):
    whole = boxes_of(campaign)["6"]
    box = whole._replace(path=files / "damaged")
    box.path.write_bytes(whole.path.read_bytes())
    (runs.cut_short if cut else runs.flip_a_byte)(box.path, share)
    facts, pack = read_box(box, 0)
    assert facts.problem and "cannot be shown" not in facts.problem and unpacked(pack)[0]["problem"] == facts.problem


@pytest.mark.parametrize(
    ("options", "claim"),
    [
        ({"red": "caller,call=0", "blue": "caller,call=1"}, r"Team blue \(caller,call=1\) beat red \(caller,call=0\)"),
        ({"red": "caller,call=0.55"}, "No clear winner"),
        ({"red": "caller,call=1", "matches": 1}, "No clear winner: red"),
        ({"lineups": [{"teams": {"hero": ["caller"]}}]}, "caller averaged 20.0 hits and 20.0 misses a match"),
    ],
)
def test_the_answer_claims_only_what_the_interval_allows(tmp_path, options, claim):
    run = support.play_run(tmp_path, **{"game": "fake", "matches": 6, "seconds": 2, **options})
    assert re.match(claim, answer_of(run, lineups_of(run)).claim)


def test_bad_input_is_refused(campaign, tmp_path):
    with pytest.raises(arena.BadInput, match="not a run's folder"):
        arena.write_report(tmp_path)
    with pytest.raises(arena.BadInput, match="0 or more"):
        arena.write_report(campaign.path, pictures=math.nan)
