"""What the real engine must refuse, answer and repeat."""

import gzip
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from arena.api.results import replay_match
from arena.blackbox.records import Decision, State
from arena.errors import BadInput, EngineFault
from arena.games import find_game
from arena.games.freedroid import install, layout
from arena.match.seat import Seat
from pilot.rpg import Point
from tests.arena.games.rpg.player import Player, hashes
from tests.support import play_match, play_run, require_game, resolved

QUICK_SAVE_KEY = 284
FORBIDDEN_SLOTS = range(9)
INSTALLATION = Path("/usr/share/freedroidrpg")


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    """Past the first dialogue. The tests share it, and leave it on the map."""
    require_game("freedroid")
    with closing(Player(tmp_path_factory.mktemp("freedroid") / "game", "freedroid")) as player:
        player.until(lambda: player.seen.dialogue)
        player.say("Who am I")
        yield player


@pytest.fixture(scope="module")
def users_folder(player, tmp_path_factory):
    """A user's saves, with a hero who has walked away from where a new game starts."""
    player.do("walk", point=Point(45, 41))
    player.do("save", number=9)
    folder = tmp_path_factory.mktemp("Zoë's saves")
    for suffix in (".sav.gz", ".shp"):
        shutil.copy(player.folder / ".freedroid_rpg" / f"slot09{suffix}", folder / f"Hero{suffix}")
    return folder


def test_nothing_is_done_through_a_wall(player):
    start = player.seen.hero.position
    behind_a_wall = next(each for each in player.seen.creatures if "614" in each.name)
    locked_in = next(each for each in player.seen.things if each.kind != "item" and each.usable and each.path is None)
    assert player.step("talk", target=behind_a_wall.id) == "no way leads there"
    assert (
        player.step("search" if locked_in.kind == "container" else "use", target=locked_in.id) == "no way leads there"
    )
    for point in (locked_in.position, Point(-50, 3), Point(1e30, -1e30)):
        assert player.step("walk", point=point) == "no way leads there"
        assert not player.step("query_path", point=point) and player.seen.answer.path is None
    assert "cannot be attacked" in player.step("attack", target=behind_a_wall.id)
    assert player.step("end_turn") == "this game has no end_turn"
    assert (player.seen.hero.position, player.seen.mode) == (start, "map")


def test_a_walk_takes_the_time_that_its_length_says(player):
    goal = max(player.seen.probes, key=lambda probe: probe.path < 8 and probe.path)
    start, home = player.seen.time, player.seen.hero.position
    player.do("walk", point=goal.position)
    assert player.seen.time - start == pytest.approx(goal.path / 2.5, abs=0.8)
    player.do("walk", point=home)


def test_every_other_screen_is_answered(player):
    engine, screens = player.adventure.engine, player.adventure.screens
    text = engine.new_text
    for call in (
        ("alert_window", text("Mind the gap")),
        ("get_editable_string_in_popup_window", 10, text("Name?"), text("")),
        ("item_upgrade_ui",),
        ("addon_crafting_ui",),
        ("do_takeover", 3, 4, 30, 0),
    ):
        screens.call(*call)
        assert screens.state == "map", call
        assert not player.step() and player.seen.mode == "map"


def begin_script(player, name):
    """Lends a dialogue from elsewhere in the game to a bot here."""
    adventure = player.adventure
    bot, _ = adventure.world.bots()[next(each.id for each in player.seen.creatures if "614" in each.name)]
    adventure.engine.set(layout.CHAT_PARTNER, bot, script=adventure.engine.new_text(name))
    adventure.screens.call("chat_with_droid", bot)
    player.step()


def test_a_shop_offers_only_what_can_be_paid_for_even_if_it_opens_before_a_word_is_said(player):
    player.adventure.engine.set(layout.HERO, player.adventure.world.me, money=70)
    begin_script(player, "Vending-Machine")
    ware = player.seen.dialogue.wares[0]
    player.say(ware.name)
    assert (player.seen.hero.money, [item.name for item in player.seen.inventory]) == (70 - ware.price, [ware.name])
    assert all(each.price <= player.seen.hero.money for each in player.seen.dialogue.wares)
    player.say("Leave the shop")
    assert player.seen.mode == "map"


def test_a_terminal_that_asks_for_text_again_and_again_is_left(player):
    begin_script(player, "c-net")
    player.say("guest", "cd file_commands/", "radio.sh", "cd ../", "logout")
    assert player.seen.mode == "map"


def test_only_the_scratch_slots_can_be_written_by_any_route(player):
    adventure, engine, saves = player.adventure, player.adventure.engine, player.folder / ".freedroid_rpg"
    (saves / "Tux.sav.gz").write_bytes(b"the hero's own")
    (saves / "Tux.shp").write_bytes(b"the hero's own")
    before, counted = hashes(saves), adventure.counters()
    for slot in (0, 1, 8, 11):
        assert "only the slots 9 and 10" in player.step("save", number=slot)
    for slot in (0, 1, 11):
        adventure.save(slot)
    adventure.screens.press(QUICK_SAVE_KEY)
    player.step()
    engine.ask([("delete_game",), ("save_screenshot", engine.new_text(f"{saves}/slot09./../escape.png"), 0)])
    assert hashes(saves) == before
    assert adventure.counters() == counted._replace(failed_saves=counted.failed_saves + 4)


def test_four_games_at_once_start_from_a_users_save_and_change_nothing_of_theirs(users_folder, tmp_path):
    def play(number):
        options = {"settings": {"save": users_folder / "Hero.sav.gz"}}
        with closing(Player(tmp_path / str(number), "freedroid", **options)) as player:
            start = player.seen.hero.position
            for slot in FORBIDDEN_SLOTS[number::4]:
                player.adventure.save(slot)
            player.do("save", number=9)
            player.do("reload")
            written = {path.name.partition(".")[0] for path in (player.folder / ".freedroid_rpg").glob("*.sav.gz")}
            return start, written, player.seen.saves

    before = hashes(users_folder), hashes(INSTALLATION)
    with ThreadPoolExecutor(4) as pool:
        starts, written, counts = zip(*pool.map(play, range(4)), strict=True)
    assert all(start == pytest.approx((45, 41), abs=0.8) for start in starts)
    assert all(slots == {"start", "slot09"} for slots in written)
    assert [saves.saves for saves in counts] == [1] * 4
    assert sum(saves.failed_saves for saves in counts) == len(FORBIDDEN_SLOTS)
    assert all(before) and (hashes(users_folder), hashes(INSTALLATION)) == before


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda folder: (folder / "Hero.shp").unlink(), "Hero.shp cannot be read: No such file"),
        (lambda folder: (folder / "Hero.sav.gz").write_text("text"), "Hero.sav.gz cannot be read: Not a gzipped"),
        (lambda folder: (folder / "Hero.sav.gz").write_bytes(gzip.compress(b"text")), "not a save of FreedroidRPG"),
        (lambda folder: (folder / "Hero.shp").write_bytes(bytes(5 * 2**20)), "is over 4 MB"),
    ],
)
def test_a_spoilt_save_is_refused_before_the_run(users_folder, tmp_path, spoil, complaint):
    spoil(shutil.copytree(users_folder, tmp_path / "saves"))
    with pytest.raises(BadInput, match=complaint):
        resolved(game="freedroid", settings={"save": tmp_path / "saves" / "Hero"})


def test_a_seed_fixes_the_match_whether_or_not_it_is_filmed(tmp_path):
    require_game("freedroid")
    film, options = [], {"game": "freedroid", "seconds": 40, "seed": 3}
    plain = play_match(tmp_path / "plain", **options)
    filmed = play_match(tmp_path / "filmed", make_seat=partial(Seat, film=lambda tick, _: film.append(tick)), **options)
    assert plain.summary.digest == filmed.summary.digest
    assert len(plain.records(Decision)) == len(film) == 80
    assert len({(record.state["x"], record.state["y"]) for record in plain.records(State)}) > 10


def test_two_pilots_are_compared_and_a_match_is_replayed(tmp_path):
    require_game("freedroid")
    run = play_run(tmp_path / "run", "ab", game="freedroid", a="random", b="idle", blocks=1, seconds=15, seed=3)
    assert [match.status for match in run.matches] == ["done", "done"]
    assert run.ab.metric == "progress" and {"xp", "deaths"} <= set(run.ab.secondary)
    assert run.matches[0].seed == run.matches[1].seed and run.matches[0].digest != run.matches[1].digest
    assert replay_match(run.path, 1).same


def test_the_end_of_the_story_ends_the_match_and_a_lost_engine_is_a_fault(tmp_path):
    require_game("freedroid")
    with closing(Player(tmp_path / "game", "freedroid")) as player:
        player.adventure.screens.call("ThouHastWon")
        player.step()
        assert player.events[-1].name == "end"
        with pytest.raises(EngineFault, match="FreedroidRPG exited"):
            player.adventure.screens.call("Terminate", 0)


def test_another_build_is_refused(tmp_path, monkeypatch):
    require_game("freedroid")
    (tmp_path / "other.c").write_text("char Me[1000]; int main(void) { return 0; }")
    subprocess.run(["cc", "-rdynamic", tmp_path / "other.c", "-o", tmp_path / "other"], check=True)
    monkeypatch.setattr(install, "PROGRAM", str(tmp_path / "other"))
    (problem,) = find_game("freedroid").problems()
    assert "its `Me` has 1,000 bytes, not 1,025,632" in problem.what
    with pytest.raises(BadInput, match="is not the 64-bit FreedroidRPG"):
        resolved(game="freedroid")
