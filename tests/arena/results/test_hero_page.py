"""A role-playing match in the browser."""

from playwright.sync_api import expect

import arena
from arena.blackbox.records import Decision, Happening
from tests.support import play_run, require_game


def test_it_shows_experience_with_saves_and_the_sets_and_page_behind_a_decision(tmp_path, visit):
    require_game("freedroid")
    run = play_run(tmp_path / "run", game="freedroid", matches=1, seconds=120, seed=1)
    records = list(run.blackbox(1))
    fight = next(one for one in records if isinstance(one, Decision) and one.note and one.note["goal"] == "fight")
    saves = sum(isinstance(one, Happening) and one.name == "save" for one in records)

    page = visit(arena.write_report(run.path), f"#match=1&t={fight.tick / 20}")
    expect(page.locator("[data-part=choice]")).to_contain_text("fight")
    expect(page.locator("[data-part=reasoning] blockquote")).to_contain_text(fight.note["page"]["cite"])
    assert page.locator(".sets dt").all_inner_texts() == list(fight.note["sets"])
    assert page.locator(".curve .pin.save").count() == saves > 0
    expect(page.locator(".curve p span").first).to_have_text(str(run.matches[0].scores["hero"]["xp"]))
