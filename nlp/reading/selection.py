"""Chooses what to read: the person's neighbourhood, and more of a page that is about them.

Nothing here depends on rules or gazetteers, so editing those never parses again.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from nlp.layout import Layout
from nlp.names import PersonName, fold
from nlp.reading.fragments import is_prose
from nlp.reading.sentences import pieces, split_sentences

# Distances are in characters, weighted: text before a name counts for more, and so does a bare surname.
_REACH = 700
_REACH_WHEN_ABOUT = 4000
_BEFORE = 2.5
_BARE_SURNAME = 300
_BUDGET = 14_000
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Hh]is|[Ss]he|[Hh]er|I|[Mm]y)\b")
_CONTACT = re.compile(r"@|\b(?:tel|phone|telephone|fax)\b")
_SUBJECTLESS = re.compile(r"\b(?:[Bb]orn|[A-Za-z]+ed (?:in|at|from|to|as|by))\b")


class Passage(NamedTuple):
    """A sentence or line. One that is not worth parsing is only split into words."""

    start: int
    end: int
    parse: bool


def select_passages(layout: Layout, name: PersonName) -> list[Passage]:
    text = layout.text
    folded = fold(text)
    surnames = [found.start() for found in name.surname_pattern.finditer(folded)]
    named = [start for start in surnames if _has_given_name(folded, start, name)]
    if not named:
        return []
    about = named[0] < 300 or len(named) >= 3 or any(_in_heading(layout, start) for start in named)
    reach = _REACH_WHEN_ABOUT if about else _REACH

    def distance(start: int, end: int) -> float:
        gap = min(_distance(named, start, end), _distance(surnames, start, end) + _BARE_SURNAME)
        return min(gap, _BARE_SURNAME) if about and end - start < 80 and _CONTACT.search(folded, start, end) else gap

    spans = (span for block in layout.blocks for span in pieces(text, block.start, block.end))
    near = sorted((gap, start, end) for start, end in spans if (gap := distance(start, end)) <= reach)
    passages, budget = [], _BUDGET
    for _, piece_start, piece_end in near:
        for start, end in split_sentences(text, piece_start, piece_end):
            if distance(start, end) <= reach:
                budget -= end - start
                names_them = _distance(surnames, start, end) == 0
                passages.append(Passage(start, end, _worth_parsing(text[start:end], names_them)))
        if budget <= 0:
            break
    return sorted(passages)


def _has_given_name(folded: str, start: int, name: PersonName) -> bool:
    """Whether a word beside the surname starts as the given name does. Nicknames mostly do too."""
    if not name.given:
        return True
    before = folded[max(start - 30, 0) : start].rpartition("\n")[2]
    after = folded[start + len(name.surname) : start + len(name.surname) + 20]
    given = name.given[0]
    spelled = rf"\b(?:{re.escape(given[:3])}|{re.escape(given[0])}\b)"
    return bool(re.search(spelled, before) or re.match(rf"[,\s]+{spelled}", after)) or (
        not before and folded.endswith(given + "\n", 0, start)
    )


def _in_heading(layout: Layout, position: int) -> bool:
    block = layout.blocks[bisect_left(layout.blocks, (position + 1,)) - 1]
    return block.tag in ("title", "h1", "h2")


def _distance(anchors: list[int], start: int, end: int) -> float:
    index = bisect_left(anchors, start)
    to_next = max(anchors[index] - end + 1, 0) * _BEFORE if index < len(anchors) else float("inf")
    return min(start - anchors[index - 1], to_next) if index else to_next


def _worth_parsing(sentence: str, names_them: bool) -> bool:
    if sentence.count(" ") < 3:
        return False
    if _SUBJECTLESS.search(sentence, 0, 40):
        return True
    return (names_them or bool(_PRONOUN.search(sentence))) and is_prose(sentence)
