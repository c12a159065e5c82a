import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.arena.results import runs
from tests.support import play_run, require_game

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "tanks").mkdir()
    (folder / "faults").mkdir()
    (folder / "eyes.py").write_text(runs.SQUINTING_EYE)
    (folder / runs.PILOT_FILE).write_text(runs.CALLER)
    (folder / "tanks" / runs.PILOT_FILE).write_text(runs.GUNNER)
    (folder / runs.MAP_FILE).write_text(runs.YARD)
    return folder


@pytest.fixture(scope="session")
def campaign(files):
    """Of the fake game. Match 1 fails, match 2 needs a second attempt, and match 6 is a forfeit."""
    for fault in range(4):
        (files / "faults" / f"<s id='planted'>{fault}").touch()
    pilot = f"{runs.PILOT_FILE}:Pilot"
    lineups = [
        {"matches": 5, "teams": {runs.TEAM: [pilot], runs.OTHER_TEAM: ["caller,call=0.1,fire=on,gate=off"]}},
        {"teams": {runs.TEAM: [f"{pilot},quits=on"], "green": ["caller"]}},
    ]
    settings = {"faults": files / "faults"}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(files)
        return play_run(
            files / "<campaign>",
            game="fake",
            seconds=9,
            lineups=lineups,
            eye="eyes.py:Eye",
            trust_eye=True,
            settings=settings,
        )


@pytest.fixture(scope="session")
def ab(files):
    return play_run(files / "ab", "ab", game="fake", seconds=4, a="caller,call=0.9,fire=on", b="caller,call=0.3")


@pytest.fixture(scope="session")
def engine_inputs():
    """Each argument, variable and file that an engine of the `tanks` run was started with."""
    return []


@pytest.fixture(scope="session")
def tanks(files, engine_inputs):
    """One real match, with shots and holds."""
    require_game("bzflag")
    start = subprocess.Popen.__init__

    def overhear(process, command, **options):
        if "LD_PRELOAD" in (options.get("env") or {}):
            texts = [path.read_text() for path in Path(options["cwd"]).iterdir() if path.suffix in (".cfg", ".bzw")]
            engine_inputs.extend([*map(str, command), *options["env"].values(), *texts])
        start(process, command, **options)

    teams = {runs.TEAM: [f"{runs.PILOT_FILE}:Pilot"] * 2, runs.OTHER_TEAM: ["radar,gate=off", "native"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(files / "tanks")
        patch.setattr(subprocess.Popen, "__init__", overhear)
        settings = {"map": files / runs.MAP_FILE}
        return play_run(files / "tank-run", seconds=12, seed=2, lineups=[{"teams": teams}], settings=settings)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file with no network, or a server's address. The test fails if the page complains or asks for more."""
    complaints, contexts = [], []

    def visit(place, fragment="", width=1366):
        offline = isinstance(place, Path)
        url = place.as_uri() if offline else place
        contexts.append(browser.new_context(offline=offline, viewport={"width": width, "height": 800}))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("dialog", lambda dialog: (complaints.append("a dialog opened"), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith((url, "blob:")) or complaints.append(request.url))
        page.goto(url + fragment)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not complaints
