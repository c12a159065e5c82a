"""Compiles a document into a book."""

import re
from collections.abc import Iterator
from pathlib import Path

from pilot.rpg.books.book import Book, BookError, BookQuest, Chapter, Step, decode_books
from pilot.rpg.books.builds import rank_perks, skills_in
from pilot.rpg.books.document import Document
from pilot.rpg.books.itinerary import Itinerary
from pilot.rpg.books.markdown import read_markdown
from pilot.rpg.books.outline import Names, Outline
from pilot.rpg.books.phrases import ARTICLE, NAME
from pilot.rpg.books.reading import read_bytes, read_document
from pilot.rpg.books.retrieval import retrieve
from pilot.rpg.books.words import COMMON, stems, words

COMPILED = ".book"
MENTION = re.compile(rf"(?<=[\w,;:] )(?P<article>\b{ARTICLE})?(?P<name>{NAME})")


def open_books(path: Path) -> list[Book]:
    """Those of a compiled file, or the one that a PDF, Markdown or text file compiles to."""
    try:
        content = read_bytes(path)
        if path.suffix.lower() == COMPILED or content.startswith(b'{"kind":'):
            return decode_books(content)
        book = compile_document(path.stem.encode(errors="replace").decode(), read_document(content, path.suffix))
        if not book.cards:
            raise BookError("it holds no sentences")
    except BookError as error:
        raise BookError(f"{path}: {error}") from None
    return [book]


def compile_text(title: str, markdown: str) -> Book:
    return compile_document(title, read_markdown(markdown))


def compile_document(title: str, document: Document) -> Book:
    outline = Outline(title, document)
    itinerary = Itinerary(outline)
    cards = itinerary.cards
    headings = [section.headings for section in outline.sections for _ in section.sentences]
    advice = [
        (card, above) for card, above, one in zip(cards, headings, outline.sentences(), strict=True) if not one.quoted
    ]
    people = list(_people(outline, itinerary))
    return Book(
        title=title,
        pages=document.pages,
        cards=tuple(cards),
        retrieved=retrieve(cards),
        chapters=tuple(_chapters(itinerary, people)),
        quests=tuple(_quests(outline, itinerary, people)),
        steps=tuple(itinerary.steps),
        avoided=tuple(dict.fromkeys(itinerary.avoided)),
        skills=tuple(target for card, _ in advice for target in skills_in(card)),
        perks=rank_perks(advice),
    )


def _people(outline: Outline, itinerary: Itinerary) -> Iterator[list[str]]:
    """For each card, whom it names. A capital counts only inside a sentence, and "the Well" is nobody's name."""
    others = Names(outline.places | outline.quests | outline.things)
    for step in itinerary.steps:
        for name in (*step.aliases, *step.gains):
            others.add(name)
    people = Names(outline.people)
    for sentence, card in zip(outline.sentences(), itinerary.cards, strict=True):
        text = re.split(r"\bquest (?=[A-Z])", sentence.masked.text)[0] if card.chapter else ""
        for found in MENTION.finditer(text):
            name = found["name"].removesuffix("'s")
            if not (found["article"] or others.find(name) or name.isupper() or words(name)[0] in COMMON):
                people.add(name)
    for sentence, card in zip(outline.sentences(), itinerary.cards, strict=True):
        shunned = [people.find(each.target) for each in sentence.instructions if each.negated]
        runs = [each.target for each in sentence.instructions] + re.findall(NAME, sentence.masked.text)
        named = (people.find(name) or people.find(name.partition(" ")[2]) for name in runs if card.chapter)
        yield [name for name in named if name and name not in shunned]


def _chapters(itinerary: Itinerary, people: list[list[str]]) -> Iterator[Chapter]:
    pages: dict[str, int] = {}
    named: dict[str, list[str]] = {}
    for card, names in zip(itinerary.cards, people, strict=True):
        pages.setdefault(card.chapter, card.page)
        named.setdefault(card.chapter, []).extend(names)
    for step in itinerary.steps:
        pages.setdefault(step.place, step.card.page)
    openings = {step.place: step.card for step in reversed(itinerary.steps)}
    for place, page in pages.items():
        if place:
            yield Chapter(place, page, tuple(dict.fromkeys(named.get(place, ()))), openings.get(place))


def _quests(outline: Outline, itinerary: Itinerary, people: list[list[str]]) -> Iterator[BookQuest]:
    pages: dict[str, int] = {}
    cards: dict[str, list[int]] = {}
    steps: dict[str, list[Step]] = {}
    for section in outline.sections:
        pages.setdefault(section.quest, section.page)
    for index, quest in enumerate(itinerary.quest_of):
        cards.setdefault(quest, []).append(index)
    for step in itinerary.steps:
        pages.setdefault(step.quest, step.card.page)
        steps.setdefault(step.quest, []).append(step)
    order = {name: index for index, name in enumerate(steps)}
    in_names = frozenset[str]().union(*map(stems, pages))
    for name in sorted(filter(None, pages), key=lambda name: (pages[name], order.get(name, len(order)))):
        own, held = steps.get(name, []), cards.get(name, [])
        text = frozenset[str]().union(*(stems(itinerary.cards[index].text) for index in held))
        places = (step.target if step.kind == "go" and not step.optional else step.place for step in own)
        talked_to = [step.target for step in own if step.kind == "talk" and outline.people.find(step.target)]
        yield BookQuest(
            name,
            pages[name],
            tuple(filter(None, dict.fromkeys(places))),
            tuple(dict.fromkeys([*talked_to, *(person for index in held for person in people[index])])),
            tuple(sorted(text - in_names | stems(name))),
        )
