"""Cuts a paragraph into sentences."""

import re
import textwrap

LONGEST = 1000
"""A longer run of words is no sentence. It is cut up, which also bounds the work of the patterns that read it."""
QUOTATION = r""""[^"]{1,300}"|(?<![\w.!?])'(?=\S)(?:[^']|(?<=\w)'(?=\w)){1,300}'(?!\w)"""
_SCAN = re.compile(
    rf"(?P<quotation>{QUOTATION})|\b(?:Dr|Mr|Mrs|Ms|Prof|St|Mt|Lt|Sgt|vs|e\.g|i\.e|p)\.|(?P<stop>[.!?]\)?)(?= )"
)


def split_sentences(paragraph: str) -> list[str]:
    sentences, start = [], 0
    for found in _SCAN.finditer(paragraph):
        following = paragraph[found.end() : found.end() + 2]
        begins = following[:1] == " " and not following[1:].islower()
        if begins and (found["stop"] or (found["quotation"] and found[0][-2] in ".!?" and following[1:].isupper())):
            sentences.append(paragraph[start : found.end()].strip())
            start = found.end()
    sentences.append(paragraph[start:].strip())
    return [
        part
        for each in sentences
        if each
        for part in ([each] if len(each) <= LONGEST else textwrap.wrap(each, LONGEST))
    ]
