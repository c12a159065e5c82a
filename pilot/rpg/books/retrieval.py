"""Finds, by words alone, the cards that each fact puts in force."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from pilot.rpg.books.book import Card, Match
from pilot.rpg.books.goals import OFFERS, Fact, Goal
from pilot.rpg.books.lexicon import QUERIES
from pilot.rpg.books.words import terms

PAGES_PER_FACT = 6


def retrieve(cards: Sequence[Card]) -> dict[Fact, tuple[Match, ...]]:
    """A card's goals count among its words, so a page on running away is found whatever it calls the enemy."""
    words = [[*terms(card.text), *map(_word_for, card.goals)] for card in cards]
    on_page: dict[int, list[int]] = {}
    for index, card in enumerate(cards):
        on_page.setdefault(card.page, []).append(index)
    with closing(sqlite3.connect(":memory:")) as index_of_pages:
        index_of_pages.execute("create virtual table pages using fts5(words)")
        texts = ((page, " ".join(word for each in held for word in words[each])) for page, held in on_page.items())
        index_of_pages.executemany("insert into pages(rowid, words) values (?, ?)", texts)
        found = {}
        for fact in Fact:
            query = {*terms(QUERIES[fact]), *map(_word_for, OFFERS[fact])}
            pages = index_of_pages.execute(
                "select rowid, rank from pages where pages match ? order by rank, rowid", [" OR ".join(sorted(query))]
            ).fetchall()
            ranked = []
            for page, score in pages:
                hits = {each: len(query.intersection(words[each])) for each in on_page[page] if cards[each].goals}
                best_first = sorted((each for each in hits if hits[each]), key=lambda each: -hits[each])
                ranked.append([Match(each, round(score / pages[0][1], 3)) for each in best_first])
            found[fact] = _in_force(cards, ranked)
    return found


def _word_for(goal: Goal) -> str:
    return f"goal{goal.replace('_', '')}"


def _in_force(cards: Sequence[Card], ranked: list[list[Match]]) -> tuple[Match, ...]:
    """The best pages, and the best card for each goal that they leave out: fleeing may rank far below fighting."""
    matches = [match for page in ranked[:PAGES_PER_FACT] for match in page]
    covered = {goal for match in matches for goal in cards[match.card].goals}
    for match in (match for page in ranked[PAGES_PER_FACT:] for match in page):
        if not covered.issuperset(goals := cards[match.card].goals):
            matches.append(match)
            covered.update(goals)
    return tuple(matches)
