"""Reads the instructions of one sentence, without knowing the rest of the book."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from pilot.rpg.books.book import StepKind
from pilot.rpg.books.phrases import ARTICLE, MARK, NAME, NUMBER, Masked, Phrase, heading_in, number

Verb = StepKind | Literal["say", "ask", "give", "find"]

VERBS: dict[Verb, str] = {
    "talk": r"(?:talk|speak|chat|report)(?: back| again)? (?:to|with)|greet|approach|consult|question",
    "kill": r"kill(?: off)?|defeat|destroy|fight|attack|slay|shoot|beat|hunt(?: down)?|clear(?: out)?|clean out"
    r"|wipe out|take (?:out|down)|finish off|dispose of|deal with|get rid of|eliminate",
    "equip": r"equip|wield|wear|put on|arm yourself with",
    "use": r"use|activate|operate|unlock|open|read|swallow|drink|eat|pull|press|push|apply|(?:step|stand) on(?:to)?"
    r"|log (?:in|on) ?(?:to|at)",
    "go": r"go|head|walk|travel|run|return|proceed|continue|move on|enter|climb|descend|leave|exit|cross|follow|set out"
    r"|make your way|(?:come|get) back|get to|carry on",
    "take": r"pick up|take|get|grab|collect|fetch|gather|retrieve|steal|recover",
    "search": r"search|loot|smash|break open|rummage through|look (?:in|inside)|check|empty",
    "say": r"say|answer|reply|respond|choose|pick|select|agree|offer|accept|insist|mention",
    "ask": r"ask|tell",
    "give": r"give|bring|hand|deliver|show",
    "find": r"find|visit|see|meet|look for|seek out",
}
FILLER = (
    r"(?:now|then|first|next|finally|lastly|afterwards?|later|also|just|simply|please|again|instead|optionally|so"
    r"|always|immediately|(?:be|make) sure (?:to|you)|remember to|(?:do not|don't) forget to|try to|go(?: and)?"
    r"|(?:you|we)(?:'ll|'d| will| would)? (?:should|must|can|may|need to|have to|want to|ought to)|you'll|let's"
    r"|it is best to|it's best to)"
)
NEGATION = r"(?:do not|don't|never|you (?:should|must)(?: not|n't| never))(?: ever)?"
CLAUSE = re.compile(
    rf"(?P<joint>^|[;:–—] ?| - |,? (?:but|so|and then|then) |,? (?:and|or) |, )(?P<fillers>(?:{FILLER},? ){{0,4}})"
    rf"(?P<negation>{NEGATION} )?(?:{'|'.join(f'(?P<{verb}>{words})' for verb, words in VERBS.items())})(?![\w'-])"
)
SETTING = re.compile(
    r"(?:once|when|whenever|after|before|if|as|while|until|unless|in|at|on|inside|outside|from|with|back|to|for|there"
    r"|here|that done|whatever)\b"
)
NO_VERB = re.compile(
    r" of\b|(?: [\w'-]+){0,2}(?<! that)(?<! who)(?<! you)(?<! he)(?<! she)(?<! it) (?:is|are|was|were)\b"
)
"""After one of the verbs, it shows that the word was a noun: "Travel is slow"."""
OPTIONAL = re.compile(r"^if\b|\b(?:optionally|you (?:can|may)|if you (?:like|want|wish|can|have))\b")
PRONOUNS = ("him", "her", "them", "it", "he", "she", "me")
ANYTHING = re.compile(
    r"(?:hostile )?(?:every(?:thing|one|body)|any(?:thing|one)|what(?:ever)?\b.*|all|them(?: all)?|enem(?:y|ies)"
    r"|hostiles?|foes?|monsters?|creatures?|(?:ro)?bots?|droids?|items?|loot|containers?|area|room|place|level|map|way)"
)
CONTAINER = re.compile(r"(?i)\b(?:chest|barrel|crate|locker|box|container|safe|desk|footlocker)(?:e?s)?$")
PASSAGE = re.compile(r"\b(?:exit|stairs|stairway|ladder|trapdoor|elevator|lift|teleporter|road|path|tunnel|gate)$")
ALIAS = rf"\b(?:shown|labell?ed|listed|known|appears|shows up)(?: only)?(?: as)? {ARTICLE}?({MARK}|{NAME})"
UNTIL_LEVEL = re.compile(rf"\buntil (?:you(?:'re| are| reach| have reached| hit| get to) )level ({NUMBER})")


@dataclass
class Instruction:
    """`proper` says that `target` is a name, and `it` that a pronoun stood for it. `places` follow "in" or "at"."""

    verb: Verb
    target: str = ""
    proper: bool = False
    count: int = 1
    it: bool = False
    lines: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    heading: str = ""
    point: tuple[float, float] | None = None
    until_level: int = 0
    negated: bool = False
    optional: bool = False


def read_instructions(sentence: Masked) -> list[Instruction]:
    text = sentence.text[:1].lower() + sentence.text[1:]
    starts: list[re.Match[str]] = []
    for found in CLAUSE.finditer(text):
        joint = found["joint"].strip(" ,")
        leads = joint not in ("and", "or", "") or not found["joint"] or (not joint and SETTING.match(text))
        if starts or (leads and not NO_VERB.match(text, found.end())):
            starts.append(found)
    instructions: list[Instruction] = []
    negated = False
    for found, following in zip(starts, [*starts[1:], None], strict=False):
        negated = bool(found["negation"]) or (negated and found["joint"].strip() in ("or", "and", ",", ", or"))
        if found["joint"].endswith("or ") and not negated:
            continue  # the first of two choices is enough
        rest = text[found.end() : following.start() if following else None]
        setting = text[: found.start()] if found is starts[0] else ""
        verb: Verb = next(verb for verb in VERBS if found[verb])
        for each in _READERS[verb](sentence, found[verb], rest.replace(" or ", " and ") if negated else rest):
            each.negated, each.optional = negated, bool(OPTIONAL.search(text))
            each.places += places_in(sentence, setting)
            each.point = each.point or sentence.point(rest)
            each.until_level = number(until[1]) if (until := UNTIL_LEVEL.search(rest)) else 0
            instructions.append(each)
    return instructions


def places_in(sentence: Masked, part: str) -> list[str]:
    after = re.finditer(
        r"\b(?:in|inside|at|within|(?:north|south|east|west|middle|corner|cent(?:re|er)|end) of) ", part
    )
    return [phrase.text for each in after if (phrase := sentence.phrase(part[each.end() :])).proper]


def aliases_in(sentence: Masked, part: str) -> list[str]:
    return [sentence.unmask(name) for name in re.findall(ALIAS, part)]


def _about(verb: Verb, sentence: Masked, phrase: Phrase, rest: str) -> Instruction:
    vague = phrase.text in PRONOUNS or (not phrase.proper and ANYTHING.fullmatch(phrase.text))
    aliases = aliases_in(sentence, rest)
    if beside := re.match(rf" ?[,(] ?{ARTICLE}?({MARK}|(?:[*\d]\w* )?{NAME})", phrase.rest):
        aliases.insert(0, sentence.unmask(beside[1]))
    return Instruction(
        verb,
        "" if vague else phrase.text,
        phrase.proper,
        phrase.many,
        it=phrase.text == "it",
        aliases=aliases,
        places=places_in(sentence, rest),
        heading=heading_in(rest),
    )


def _each(verb: Verb, sentence: Masked, rest: str) -> list[Instruction]:
    phrases = sentence.phrases(rest)
    listed = phrases if len(phrases) == 1 else [each._replace(rest="") for each in phrases]
    return [_about(verb, sentence, phrase, phrases[-1].rest) for phrase in listed]


def _lines(sentence: Masked, rest: str) -> list[str]:
    """The quotations that are to be said, or else the topic."""
    rest = re.split(r"\b(?:to|which|this|that) (?:start|open|begin|finish|complete|end)", re.sub(ALIAS, "", rest))[0]
    said = re.sub(rf"\b(?:quest|marked|in|at|(?:he|she|it|they) (?:says?|asks?)) {MARK}| or {MARK}", "", rest)
    if lines := sentence.quotations(said):
        return lines
    topic = re.search(r"\b(?:about|for|that|if|whether|to) ([^,;:.!?(]+)", said)
    return [re.sub(rf"^{ARTICLE}", "", topic[1].strip())] if topic else []


def _talk(sentence: Masked, verb: str, rest: str) -> Iterator[Instruction]:
    for each in _each("talk", sentence, rest):
        spoken = re.search(r"\b(?:about|saying|with|choosing)\b.*", rest)
        each.lines = _lines(sentence, spoken[0]) if spoken else []
        yield each


def _say(sentence: Masked, verb: str, rest: str) -> Iterator[Instruction]:
    lines = _lines(sentence, rest)
    if not lines and verb in ("say", "answer", "reply", "mention"):
        lines = [phrase.text] if (phrase := sentence.phrase(rest)).text and phrase.text not in PRONOUNS else []
    if lines and (re.search(MARK, rest) or verb not in ("choose", "pick", "select")):
        listener = re.search(rf"{MARK},? to {ARTICLE}?({NAME})", rest)
        yield Instruction("ask", listener[1], True, lines=lines) if listener else Instruction("say", lines=lines)


def _ask(sentence: Masked, verb: str, rest: str) -> Iterator[Instruction]:
    wording = re.match(r" (?:him|her|them|it)\b|(?= (?:how|what|where|why|who)\b)|(?= " + MARK + ")", rest)
    if wording:
        asked, said = Instruction("ask"), rest[wording.end() :]
    else:
        question = re.search(r" (?:how|what|why|whether)\b", rest)
        phrase = sentence.phrase(rest[: question.start()] if question else rest)
        asked, said = (
            _about("ask", sentence, phrase, phrase.rest),
            rest[question.start() :] if question else phrase.rest,
        )
    asked.lines = _lines(sentence, said) or _lines(sentence, f"that{said}")
    yield asked


def _give(sentence: Masked, verb: str, rest: str) -> Iterator[Instruction]:
    if indirect := re.match(rf" (?:(him|her|them)|({NAME})) (?={ARTICLE}|your |his |her |{NUMBER})", rest):
        gift, receiver = (
            sentence.phrase(rest[indirect.end() :]),
            Instruction("give", indirect[2] or "", bool(indirect[2])),
        )
    elif to := re.search(r" to ", rest):
        phrase = sentence.phrase(rest[to.end() :])
        gift, receiver = sentence.phrase(rest), _about("give", sentence, phrase, phrase.rest)
    elif verb == "hand":
        gift, receiver = sentence.phrase(rest.removeprefix(" over")), Instruction("give")
    else:
        return
    quoted = sentence.quotations(re.sub(ALIAS, "", gift.rest))
    receiver.lines = quoted or ([gift.text] if gift.text and gift.text not in PRONOUNS else [])
    yield receiver


def _go(sentence: Masked, verb: str, rest: str) -> Iterator[Instruction]:
    """One for each leg of a route: "east to the Ford, then south to the Mill"."""
    if verb == "return" and re.match(rf" {ARTICLE}|(?: it| them) ", rest):
        yield from _give(sentence, verb, rest)
        return
    if verb in ("enter", "get to") and sentence.phrase(rest).text:
        rest = f" to{rest}"
    start = 0
    legs = list(re.finditer(r"\b(?:to|into|towards?|through|(?<!ing )for|(?:until|till) you reach) ", rest))
    for leg, following in zip(legs, [*legs[1:], None], strict=False):
        phrase = sentence.phrase(rest[leg.end() :])
        definite = rest.startswith(("the ", "town"), leg.end()) and not leg[0].startswith(("through", "for"))
        if phrase.text and not heading_in(phrase.text.split()[-1]) and (phrase.proper or (definite and not following)):
            after = rest[len(rest) - len(phrase.rest) : following.start() if following else None]
            after = re.split(r"\b(?:then|and)\b", after)[0]
            each = _about("go", sentence, phrase, after)
            each.heading, each.point = heading_in(rest[start : leg.start()]) or each.heading, sentence.point(after)
            start = len(rest) - len(phrase.rest) + len(after)
            yield each
    if not start and (heading_in(rest) or sentence.point(rest)):
        yield Instruction("go", heading=heading_in(rest))


def _take(sentence: Masked, verb: str, rest: str) -> Iterator[Instruction]:
    plain = re.split(r" (?:marked|labell?ed) ", rest)[0]
    phrase = sentence.phrase(plain)
    if PASSAGE.search(phrase.text):
        yield from _each("use", sentence, rest) if plain != rest else _go(sentence, verb, rest)
    elif verb == "take" and re.match(r"(?: back)? to ", phrase.rest):
        yield from _give(sentence, verb, rest)
    elif verb not in ("take", "get") or phrase.proper or re.match(r" (?:the|every\w*|all|what\w*)\b", rest):
        yield from (each for each in _each("take", sentence, rest) if not re.search(r"\b(?:quest|time)$", each.target))


def _use(sentence: Masked, verb: str, rest: str) -> Iterator[Instruction]:
    for each in _each("use", sentence, rest):
        if verb in ("open", "unlock") and CONTAINER.search(each.target):
            each.verb = "search"
        if PASSAGE.search(each.target) and (route := [leg for leg in _go(sentence, verb, rest) if leg.proper]):
            yield from route
        elif each.target:
            yield each


def _kill(sentence: Masked, verb: str, rest: str) -> Iterator[Instruction]:
    if rest.startswith(" your way"):
        yield from _go(sentence, verb, rest)
        return
    for each in _each("kill", sentence, rest):
        if verb.startswith("clea") and (each.proper or not each.target.endswith("s")):
            each.places[:0] = [re.sub(r" of [a-z ]+$", "", each.target)] if each.proper else []
            each.target, each.proper = "", False
        yield each


_READERS: dict[Verb, Callable[[Masked, str, str], Iterable[Instruction]]] = {
    "talk": _talk,
    "say": _say,
    "ask": _ask,
    "give": _give,
    "go": _go,
    "take": _take,
    "use": _use,
    "kill": _kill,
    "search": lambda sentence, _, rest: _each("search", sentence, rest),
    "equip": lambda sentence, _, rest: _each("equip", sentence, rest),
    "find": lambda sentence, _, rest: [each for each in _each("find", sentence, rest) if each.proper],
}
