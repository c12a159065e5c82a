"""FreedroidRPG's books: the manual, which is read from the installed game, and our walkthrough."""

import re
from functools import cache
from pathlib import Path

from arena.games.freedroid.install import MEND
from pilot.rpg.books import Book, BookError
from pilot.rpg.books.compiler import compile_document, compile_text
from pilot.rpg.books.layout import read_text

DATA = Path("/usr/share/freedroidrpg/data")
CONTROLS = "base/titles/Controls.lua"
TUTORIAL = "storyline/act1/dialogs/TutorialTom.lua"
SCREEN_TEXT = re.compile(r"text = \[\[(.*?)\]\]", re.DOTALL)
LESSON = re.compile(r'^\s*Npc:says\(_"((?:[^"\\]|\\.)*)"', re.MULTILINE)
MARKUP = re.compile(r"\[/?b\]|\\n|\\|%[sd]")


@cache
def manual() -> Book:
    """The Controls screen, then what the tutorial's teacher says: the game's man page sends its reader there."""
    try:
        controls, tutorial = ((DATA / name).read_text("utf-8") for name in (CONTROLS, TUTORIAL))
    except OSError as error:
        raise BookError(f"the manual is read from the game, and {error.filename} is missing: run `{MEND}`") from None
    lessons = (MARKUP.sub("", lesson) for lesson in LESSON.findall(tutorial))
    return compile_document("manual", read_text("\n\n".join((*SCREEN_TEXT.findall(controls), "TUTORIAL", *lessons))))


@cache
def walkthrough() -> Book:
    return compile_text("walkthrough", Path(__file__).with_name("walkthrough.md").read_text("utf-8"))
