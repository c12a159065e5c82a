"""Compares a book's words with a game's, whatever their case, accents and endings."""

import re
import unicodedata
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

REMEMBERED = 2**16
ARTICLES = frozenset(("a", "an", "the"))
HONORIFICS = frozenset(("dr", "mr", "mrs", "ms", "miss", "sir", "prof"))
COMMON = ARTICLES | frozenset(
    re.findall(
        r"\w+",
        """about after again all also am and any are as at be been but by can could did do does for from had has have
        he her here him his how i id if ill im in into is it its ive just me more my now of on once one or our out she
        should so some than that the their them then there these they this to too up us was we were what when where
        which who why will with would you youll your""",
    )
)
TITLE_BREAK = re.compile(r" [-–—] |[,(]")
HOLDS = 0.9
"""The least that `match_line` gives a reply that holds the phrase word for word."""


@lru_cache(REMEMBERED)
def stem(word: str) -> str:
    return str(EnglishStemmer().stemWord(word))


def words(text: str) -> list[str]:
    bare = (letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", "".join(bare)))


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in COMMON]


@lru_cache(REMEMBERED)
def stems(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(REMEMBERED)
def name_key(name: str) -> str:
    """Equal for two spellings of one name. Only plural endings go, since Ranger and Range are two names."""
    kept = (word for word in words(name) if word not in ARTICLES and word not in HONORIFICS)
    return " ".join(re.sub(r"(?<=\w\w)(?:ies|y|e?s|e)$", "", word) for word in kept)


@lru_cache(REMEMBERED)
def name_keys(game_name: str) -> frozenset[str]:
    """A game may add a title, as in "Ada - Gunsmith". A book may use either half."""
    return frozenset(map(name_key, (game_name, *TITLE_BREAK.split(game_name)))) - {""}


def same_name(book_name: str, game_name: str) -> bool:
    return name_key(book_name) in name_keys(game_name)


@lru_cache(REMEMBERED)
def match_line(phrase: str, reply: str) -> float:
    """1 if they are the same words, from `HOLDS` up if the reply holds the phrase, else by the stems they share."""
    wanted, given = " ".join(words(phrase)), " ".join(words(reply))
    if not wanted:
        return float(phrase.strip() == reply.strip())
    if f" {wanted} " in f" {given} ":
        return HOLDS + (1 - HOLDS) * len(wanted) / len(given)
    return 0.8 * len(stems(phrase) & stems(reply)) / max(len(stems(phrase)), 1)
