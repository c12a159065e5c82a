import http.client
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from arena.errors import BadInput
from arena.report.live import Viewer
from tests.arena.results import runs
from tests.support import arena_command

WAITING_PILOT = """
import time
from pathlib import Path
from fake_game import Action

class Pilot:
    '''Each match waits for the test to leave a ticket.'''

    def __init__(self, seed, ticket):
        self.ticket = Path(ticket)

    def act(self, observation):
        if observation.tick == 0:
            while not self.ticket.exists():
                time.sleep(0.05)
            self.ticket.unlink()
        return Action(1.0, True)
"""


@contextmanager
def started(*arguments):
    with subprocess.Popen(arena_command(*arguments), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


def test_the_view_follows_a_run_which_leaves_its_report(tmp_path, visit):
    (tmp_path / "waiting.py").write_text(WAITING_PILOT)
    ticket, out = tmp_path / "ticket", tmp_path / "run"
    options = ["--game", "fake", "--matches", 2, "--seconds", 2, "--jobs", 1, "--out", out]
    with started("campaign", *options, "--red", f"{tmp_path / 'waiting.py'}:Pilot,ticket={ticket}") as campaign:
        while campaign.poll() is None and not (out / "run.json").exists():
            time.sleep(0.1)
        with started("view", out) as view:
            page = visit(view.stdout.readline().strip())
            expect(page.locator("#answer")).to_have_text("No match has been played out.")
            expect(page.locator("#state")).to_have_text("running")
            page.evaluate("window.neverReloaded = true")
            ticket.touch()
            expect(page.locator("#matches tbody tr")).to_have_count(1, timeout=120_000)
            expect(page.locator("#state")).to_have_text("running")
            expect(page.locator("#scores .chart[data-drawn]")).to_be_visible()
            page.locator("#matches a").click()
            page.locator(".lane .shot").first.click()
            expect(page.locator(".picture[data-drawn]")).to_be_visible()
            ticket.touch()
            expect(page.locator("#state")).to_have_text("complete")
            expect(page.locator(".picture[data-drawn]")).to_be_visible()
            page.get_by_text("Overview").click()
            expect(page.locator("#scores .point")).to_have_count(6)
            assert page.evaluate("window.neverReloaded")
            answer = page.locator("#answer").text_content()
            page.close()
        assert view.returncode == 0 and campaign.wait() == 0
    expect(visit(out / "report.html").locator("#answer")).to_have_text(answer)


@pytest.fixture
def viewer(campaign, tmp_path):
    with Viewer(runs.copy_of(campaign, tmp_path), 0) as viewer:
        thread = threading.Thread(target=viewer.serve_forever, args=[0.01])
        thread.start()
        yield viewer
        viewer.shutdown()
        thread.join()


def ask(viewer, path, method="GET", **headers):
    connection = http.client.HTTPConnection(*viewer.server_address)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    with connection.getresponse() as response:
        response.read()
    return response


def test_it_serves_only_the_runs_own_pages_on_loopback(viewer):
    assert viewer.server_address[0] == "127.0.0.1"
    assert {ask(viewer, path).status for path in ("/", "/overview", "/pack/2", "/pack/1-1")} == {200}
    others = "/run.json", "/matches/0002/result.json", "/pack/1", "/pack/../run.json", "/pack/", "/../copy/run.json"
    assert {ask(viewer, path).status for path in others} == {404}
    assert ask(viewer, "/", "POST").status == 501


def test_it_refuses_other_sites(viewer):
    assert {ask(viewer, "/", Host=host).status for host in ("other.invalid", "localhost.other.invalid", "")} == {403}
    assert ask(viewer, "/", Host="LOCALHOST:9").status == 200
    assert ask(viewer, "/pack/2", Sec_Fetch_Site="cross-site").status == 403
    assert ask(viewer, "/", Sec_Fetch_Site="same-site", Sec_Fetch_Dest="iframe").status == 403
    assert ask(viewer, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document").status == 200


def test_it_sends_the_overview_only_when_it_has_changed_and_outlives_a_broken_folder(viewer, tmp_path):
    tag = ask(viewer, "/overview").headers["ETag"]
    assert ask(viewer, "/overview", If_None_Match=tag).status == 304
    (tmp_path / "copy").rename(tmp_path / "moved")
    assert ask(viewer, "/overview", If_None_Match=tag).status == 503
    (tmp_path / "moved").rename(tmp_path / "copy")
    assert ask(viewer, "/overview").status == 200


def test_bad_input_is_refused(viewer, campaign, tmp_path):
    for folder, port, complaint in (
        (tmp_path, 0, "not a run's folder"),
        (campaign.path, viewer.server_port, "in use"),
        (campaign.path, 70_000, "70000 cannot be used"),
    ):
        with pytest.raises(BadInput, match=complaint):
            Viewer(folder, port)
