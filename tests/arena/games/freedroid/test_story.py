"""A scripted hero plays the opening of the real game."""

import io

import pytest
from PIL import Image

from pilot.rpg import Point
from tests.arena.games.rpg.player import Player
from tests.support import require_game


@pytest.fixture
def player(tmp_path):
    require_game("freedroid")
    player = Player(tmp_path / "game", "freedroid", seed=6)
    yield player
    player.close()


def carried(player, name):
    return next(item for item in player.seen.inventory if name in item.name)


def fight_nearest(player):
    """Until the foe or the hero is dead."""
    deaths = player.seen.saves.deaths
    player.step("attack", target=player.nearest(player.seen.hostiles).id)
    player.until(lambda: not player.seen.hero.doing or player.seen.saves.deaths > deaths)


def rest(player):
    player.until(lambda: player.seen.hero.health > 55 or player.seen.combat)


def arm(player):
    player.until(lambda: player.seen.dialogue)
    assert player.seen.dialogue.speaker == "Old Guy"
    assert "We're under attack!" in player.seen.dialogue.text
    assert "mode is dialogue" in player.step("walk", point=Point(45, 41))
    player.say("Who am I")

    player.do("walk", point=Point(45, 41))
    assert player.seen.hero.position == pytest.approx((45, 41), abs=0.8)
    player.do("search", target=player.nearest(player.seen.things, "Chest").id)
    player.until(lambda: player.seen.dialogue)
    player.say("Die!")
    player.do("attack", target=player.nearest(player.seen.hostiles, "Invading").id)
    assert player.seen.hero.experience == 40
    for name in ("Fork", "Wrench", "Jacket", "Helmet", "Shoes"):
        player.do("pick_up", target=player.nearest(player.seen.things, name).id)
    assert player.seen.weapon.name == "Fork"
    player.do("equip", target=carried(player, "Wrench").id)
    assert player.seen.weapon.name == "Big Wrench"
    assert player.seen.hero.damage[1] > carried(player, "Fork").damage[1]
    player.do("drop", target=carried(player, "Fork").id)
    assert player.nearest(player.seen.things, "Fork").distance < 1


def take_the_first_quest(player):
    player.do("talk", target=player.nearest(player.seen.creatures, "Old Guy").id)
    while not any("deliver the cube" in reply for reply in player.seen.dialogue.replies):
        player.do("reply", number=1)
    assert "Francis" in player.seen.dialogue.speaker
    player.say("deliver the cube")
    while player.seen.dialogue:
        player.do("reply", number=len(player.seen.dialogue.replies))
    (quest,) = player.seen.quests
    assert (quest.name, quest.state) == ("Deliverance", "open")
    assert "data cube" in quest.diary[0]


def test_a_hero_does_everything_once(player):
    arm(player)
    take_the_first_quest(player)

    while any(each.path is not None for each in player.seen.hostiles):
        rest(player)
        fight_nearest(player)
    player.do("leave", target=player.nearest(player.seen.exits).id, run=True)
    assert (player.seen.map, player.seen.place) == ("act1/8", "Temple Wood")

    while player.seen.hero.level == 0:
        assert not player.seen.saves.deaths
        rest(player)
        fight_nearest(player)
    before = player.seen.hero
    assert (before.unspent, before.next_level_at) == (5, 1000)
    for skill in ("strength", "dexterity", "cooling", "physique", "physique"):
        player.do("raise_skill", name=skill)
    hero = player.seen.hero
    gains = {name: value - before.skills[name] for name, value in hero.skills.items()}
    assert gains == {"strength": 1, "dexterity": 1, "cooling": 1, "physique": 2}
    assert hero.max_health > before.max_health
    assert player.step("raise_skill", name="strength") == "there are no points to spend"

    experience = player.seen.hero.experience
    player.do("save", number=10)
    while item := next((item for item in player.seen.inventory if item.equipped), None):
        player.do("drop", target=item.id)
    while not player.seen.saves.deaths:
        if foes := [each for each in player.seen.hostiles if each.path]:
            player.step("walk", point=player.nearest(foes).position)
        else:
            player.step()
    assert player.seen.hero.experience == experience
    assert player.seen.weapon and player.seen.hero.health > 0

    player.do("load_on_death", number=0)
    player.do("reload")
    saves = player.seen.saves
    assert (player.seen.place, player.seen.quests, player.seen.inventory) == ("Cryo Stasis Lab", [], [])
    assert (saves.saves, saves.failed_saves, saves.loads, saves.deaths, saves.reloads) == (1, 0, 2, 1, 1)
    assert +player.scores == {"deaths": 1}

    pictures = {event.name: event.data["picture"] for event in player.events if "picture" in event.data}
    assert list(pictures) == ["level", "save", "death"]
    for picture in pictures.values():
        assert len(Image.open(io.BytesIO(picture)).getcolors(640 * 480)) > 1000
