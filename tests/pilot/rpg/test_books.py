"""Books as people write and save them."""

import json

import pytest
from fpdf import FPDF
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from arena.cli import app
from pilot.rpg.books import BookError, Goal, Shelf
from pilot.rpg.books.audit import audit
from pilot.rpg.books.book import decode_books, encode_books
from pilot.rpg.books.compiler import compile_text, open_books
from tests.pilot.rpg.scenes import GUIDE, shelf

ACCENTED = GUIDE.replace("Agnes", "Agnès")
PLAN = [("talk", "Agnès", "opens"), ("go", "Cellar", ""), ("kill", "rats", "finishes"), ("talk", "Boris", "opens")]


def plan(book):
    return [(step.kind, step.target, step.effect) for step in book.steps]


def pdf_of(markdown):
    """A page for each place."""
    pdf = FPDF()
    for block in markdown.strip().split("\n\n"):
        level = len(block) - len(block.lstrip("#"))
        if level == 2:
            pdf.add_page()
        pdf.set_font("helvetica", "B" if level else "", {0: 11, 2: 20, 3: 15}[level])
        pdf.multi_cell(0, 6, block.lstrip("# ").replace("\n", " "), new_x="LMARGIN")
        pdf.ln(6)
    return pdf


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("guide.md", ACCENTED.encode()),
        ("My Guide.MD", ACCENTED.replace("\n", "\r\n").encode("utf-8-sig")),
        ("guide.md", ACCENTED.encode("utf-16")),
        ("guide.md", ACCENTED.replace(' "', " “").replace('"', "”").encode("cp1252")),
        (
            "guide.txt",
            ACCENTED.replace("### ", "").replace("## Mill Town", "MILL TOWN").replace("## Cellar", "CELLAR").encode(),
        ),
        ("guide.md", ACCENTED.replace("Talk", "\x1b[1mT\bTalk\x1b[0m").encode()),
        ("guide.PDF", bytes(pdf_of(ACCENTED).output())),
    ],
    ids=["plain", "windows", "utf-16", "word", "text", "terminal", "pdf"],
)
def test_however_it_is_saved_a_walkthrough_gives_the_same_plan(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (book,) = open_books(tmp_path / name)
    assert plan(book) == PLAN
    assert (book.steps[0].say, book.avoided) == (("Can I help?",), ("Hand over your purse",))
    assert [step.card.page for step in book.steps] == ([1, 1, 2, 3] if name.endswith("PDF") else [1] * 4)
    assert decode_books(encode_books([book])) == [book]


def test_other_peoples_turns_of_phrase_become_steps():
    book = compile_text(
        "guide",
        "## Harbour\n\nFirst you should speak with Captain Orla and ask her about the wreck. Grab the Rusty Key, then "
        "head north to the Lighthouse.\n\n## Lighthouse\n\nOnce inside, open the locker. Don't attack the Keeper.",
    )
    assert [(step.kind, step.target, step.place) for step in book.steps] == [
        ("talk", "Captain Orla", "Harbour"),
        ("take", "Rusty Key", "Harbour"),
        ("go", "Lighthouse", "Harbour"),
        ("search", "locker", "Lighthouse"),
    ]


def test_a_scanned_an_encrypted_and_a_foreign_file_say_so(tmp_path):
    scan, locked = FPDF(), pdf_of(GUIDE)
    scan.add_page()
    scan.image(Image.new("L", (60, 80), 200), w=180)
    locked.set_encryption(owner_password="owner", user_password="user")
    files = {"scanned": scan.output(), "encrypted": locked.output(), "damaged": b"%PDF-1.4 and no more"}
    for complaint, content in {**files, "not PDF, Markdown or plain text": b"PK\x03\x04", "no sentences": b" "}.items():
        (path := tmp_path / ("book.pdf" if complaint in files else "book.txt")).write_bytes(content)
        with pytest.raises(BookError, match=complaint):
            open_books(path)


@given(st.lists(st.sampled_from([*GUIDE.split(" "), "(3, 4)", "“", "\n#", "(@9)", "\0", "é", "*", "|"]), max_size=40))
def test_any_jumble_of_a_walkthroughs_words_compiles(words):
    book = compile_text("jumble", " ".join(words))
    assert all(1 <= card.page <= book.pages for card in book.cards)
    assert all(step.card in book.cards for step in book.steps)


def test_the_audit_counts_what_is_withheld_and_lists_what_is_named():
    found = audit(shelf("flee", guide=GUIDE))
    withheld = {verdict.goal: verdict.withheld for verdict in found.goals}
    assert (found.combinations, withheld[Goal.FLEE], withheld[Goal.FIGHT]) == (2048, 1024, 0)
    assert (found.places, found.quests) == (["Mill Town", "Cellar"], ["Lost flour", "A letter"])
    assert found.people == ["Agnes", "Boris"]
    assert audit(Shelf()).withholding == 2047


def test_the_commands_compile_and_audit(tmp_path):
    (tmp_path / "guide.md").write_text(GUIDE)
    compiled = str(tmp_path / "all.book")
    assert (
        CliRunner()
        .invoke(app, ["book", "compile", str(tmp_path / "guide.md"), "walkthrough", "-o", compiled])
        .exit_code
        == 0
    )
    found = json.loads(CliRunner().invoke(app, ["book", "audit", compiled, "--json"]).stdout)
    assert {"Lost flour", "Deliverance"} <= set(found["quests"])
