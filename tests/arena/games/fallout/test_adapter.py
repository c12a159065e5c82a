"""The Fallout adapter and the rule pilot, against the double and a made-up installation."""

import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.blackbox.records import Decision, Happening, State
from arena.errors import BadInput, EngineFault
from arena.games.fallout.hexes import around, point_of, tile_at
from arena.games.fallout.installation import Installation, flaw_of_save
from pilot.rpg import Point
from tests.arena.games.fallout import double
from tests.arena.games.rpg.player import Player, hashes
from tests.support import arena, play_match, require_game, resolved

GUIDE = """# Playing

Attack your enemies in combat, and end your turn when your action points are spent. Run away if you are losing. Use a
stimpak to heal. Pick up items, and equip a weapon. Talk to people, and choose a reply.

Raise Unarmed to 300. Then raise Speech to 100.

## Perks

Toughness is the best perk. Awareness is a good perk. Presence is useless.
"""


def install(folder, full=False, **save):
    """As a Windows installer leaves it: mixed case, CRLF, and paths of another machine."""
    require_game("fallout")
    game, engine = folder / "Fallout (Zoë's)", folder / "bridge" / "build" / "fallout-ce"
    files = {
        game / "MASTER.DAT": b"master",
        game / "Critter.dat": b"critter",
        game
        / "FALLOUT.CFG": b"\xef\xbb\xbf[System]\r\nmaster_dat=C:\\GOG\\master.dat ; old\r\nmaster_patches=DATA\r\n",
        game / "DATA/Maps/CAVE.SAV": b"the user's live world",
        game / "DATA/savegame/Slot01/save.dat": double.save_file(**save),
        game / "DATA/savegame/Slot02/SAVE.DAT": double.save_file(hp=1),
        folder / "bridge/lua/main.lua": b"",
        folder / "bridge/lua" / ("full.lua" if full else "other.lua"): b"",
        folder / "guide.md": GUIDE.encode(),
        engine: f"#!/bin/sh\nexec {shlex.join([sys.executable, '-P', double.__file__])}\n".encode(),
    }
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    engine.chmod(0o700)
    return {"installation": game, "engine": engine, "turbo": 16}


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in ("INSTALLATION", "ENGINE", "LUA"):
        monkeypatch.delenv(f"ARENA_FALLOUT_{name}", raising=False)


def player_of(folder, settings):
    return closing(Player(folder, "fallout", pilot="idle", settings=settings))


def rules_match(folder, seconds, **save):
    options = {"pilot": f"rules,books={folder / 'guide.md'}", "settings": install(folder, **save)}
    return play_match(folder, game="fallout", seconds=seconds, **options)


def test_the_pilot_is_offered_what_the_bridge_has_and_a_spec_that_needs_more_is_refused(tmp_path):
    settings = install(tmp_path)
    with player_of(tmp_path / "game", settings) as player:
        assert {"walk", "attack", "save", "choose_perk"} <= set(player.seen.verbs)
        assert player.step("talk", target=double.ELDER) == "this game has no talk"
    with pytest.raises(BadInput, match=r"lacks talk \(no call `talk`\), seeding \(no call `seed`\)"):
        resolved(game="fallout", pilot="idle", settings=settings | {"needs": ["walk", "Talk", "seeding"]})
    with pytest.raises(BadInput, match="add books=FILE"):
        resolved(game="fallout", settings=settings)
    record = resolved(game="fallout", pilot="idle", settings=settings)[0]
    assert "not exactly repeatable" in str(record.provenance)


def test_a_fuller_bridge_gives_dialogue_quests_and_a_new_seed_at_each_load(tmp_path):
    with player_of(tmp_path / "game", install(tmp_path, full=True)) as player:
        player.do("talk", target=double.ELDER)
        assert player.seen.dialogue.text == "Rats eat our grain."
        player.say("kill the rat")
        assert [(quest.name, quest.state) for quest in player.seen.quests] == [("Rats", "open")]
        seeds = set()
        for _ in range(2):
            player.step("reload")
            seeds.update(player.seen.messages)
        assert (len(seeds), player.seen.quests, player.seen.saves.loads) == (2, [], 2)


def test_four_at_once_and_every_forbidden_slot_leave_the_installation_as_it_was(tmp_path):
    settings = install(tmp_path)

    def play(number):
        with player_of(tmp_path / str(number), settings) as player:
            player.do("walk", point=Point(100 + number, 101))
            for slot in range(1, 9):
                player.adventure.save(slot)
            for slot in (9, 10, 9):
                player.do("save", number=slot)
            player.do("walk", point=Point(5, 5))
            player.do("reload")
            written = sorted(path.parent.name for path in player.folder.glob("game/data/SAVEGAME/*/SAVE.DAT"))
            saves = player.seen.saves
            return player.seen.hero.position, written, saves.saves, saves.failed_saves

    before = hashes(settings["installation"])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, range(4))) == [((100 + n, 101), ["SLOT09", "SLOT10"], 3, 8) for n in range(4)]
    assert len(before) == 6 and hashes(settings["installation"]) == before
    assert (tmp_path / "0/game/master.dat").is_symlink() and not (tmp_path / "0/game/data/Maps/CAVE.SAV").exists()


def test_the_pilot_counts_action_points_stops_at_the_skills_cap_and_takes_the_best_perk(tmp_path):
    played = rules_match(tmp_path, 40, knife="pack")
    sent = [record.action for record in played.records(Decision) if record.action]
    verbs = [action["verb"] for action in sent]
    assert verbs[:8] == ["equip", "attack", "attack", "end_turn", "attack", "attack", "end_turn", "attack"]
    assert [action["name"] for action in sent if action["verb"] == "choose_perk"] == ["Toughness"]
    assert [action["name"] for action in sent if action["verb"] == "raise_skill"] == ["Unarmed"] * 3 + ["Speech"] * 4
    refusals = [
        answer["refused"] for one in played.records(State) if "refused" in (answer := one.state.get("answer", {}))
    ]
    assert refusals == ["Unarmed is already as high as it goes"]
    assert played.summary.seats[0].scores == {"deaths": 0, "xp": 100, "level": 3, "quests_done": 0}


def test_each_death_is_one_load(tmp_path):
    played = rules_match(tmp_path, 15, knife="hand", bite=40)
    saves = played.records(State)[-1].state["saves"]
    assert saves["loads"] == saves["deaths"] == sum(one.name == "death" for one in played.records(Happening)) >= 2


def test_the_doctor_says_what_works_and_what_is_lacking(tmp_path):
    settings = install(tmp_path)
    variables = {f"ARENA_FALLOUT_{name.upper()}": str(settings[name]) for name in ("installation", "engine")}
    done = arena("doctor", "--game", "fallout", **variables)
    assert done.returncode == 0, done.stdout
    for words in ("fallout: ready", "works: walking", "works: the guard", "dialogue_text (no call `dialogue`)"):
        assert words in done.stdout
    unnamed = arena("doctor", "--game", "fallout")
    assert (unnamed.returncode, "ARENA_FALLOUT_INSTALLATION" in unnamed.stdout) == (2, True)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("MASTER.DAT", None, "has no master.dat"),
        ("master.dat", b"", "holds both MASTER.DAT and master.dat"),
        ("DATA/savegame/Slot01/save.dat", None, "slot 1 of .* is empty"),
        ("DATA/savegame/Slot01/save.dat", b"FALLOUT SAVE FILE\0", "is cut short"),
        ("DATA/savegame/Slot01/save.dat", b"something else", "is not a Fallout save"),
        ("FALLOUT.CFG", "[system]".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_flawed_installation_is_refused_by_name(tmp_path, name, content, complaint):
    settings = install(tmp_path)
    path = settings["installation"] / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(BadInput, match=complaint):
        resolved(game="fallout", pilot="idle", settings=settings)


def test_an_engine_that_exits_is_quoted_and_a_changed_save_is_a_fault(tmp_path):
    settings = install(tmp_path)
    with player_of(tmp_path / "game", settings) as player:
        (settings["installation"] / "DATA/savegame/Slot01/save.dat").write_bytes(double.save_file(hp=3))
        (tmp_path / "again").mkdir()
        with pytest.raises(EngineFault, match="is not the save that the run began with"):
            player.game.adventure(player.plan, tmp_path / "again")
    settings["engine"].write_text("#!/bin/sh\necho no such library\n")
    with pytest.raises(BadInput, match="Fallout exited; its last words: no such library"):
        resolved(game="fallout", pilot="idle", settings=settings)


@given(st.integers(0, 40), st.binary(max_size=8), st.integers(0, 30_100))
def test_any_header_is_judged_without_an_error(tmp_path_factory, at, noise, length):
    content = bytearray(double.save_file())
    content[at : at + len(noise)] = noise
    (slot := tmp_path_factory.mktemp("slot")).joinpath("save.dat").write_bytes(content[:length])
    sound = length >= double.HEADER_BYTES and content[:18] + content[24:28] == double.HEADER[:18] + double.HEADER[24:]
    assert (flaw_of_save(slot) is None) == sound


@given(st.text(st.sampled_from("[]=;\\/ \r\n\tSystemaster_dé%"), max_size=60))
def test_any_config_is_staged_or_refused(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("config")
    (folder / "data").mkdir()
    for name in ("master.dat", "critter.dat", "fallout.cfg"):
        (folder / name).write_text(text)
    try:
        Installation(folder).stage(folder / "staged")
    except BadInput as error:
        assert "fallout.cfg cannot be read" in str(error)
    else:
        assert "master_dat=master.dat" in (folder / "staged" / "fallout.cfg").read_text()


@given(st.integers(10, 189), st.integers(10, 189))
def test_one_step_on_the_grid_adds_the_engines_offsets(column, row):
    tile = tile_at(Point(column, row))
    offsets = {-201, -1, 200, 1, -199, -200} if column % 2 else {-1, 199, 200, 201, 1, -200}
    assert point_of(tile) == (column, row)
    assert {tile_at(point) - tile for point in around(tile, 1)} == offsets
