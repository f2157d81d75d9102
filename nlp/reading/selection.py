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
_CLOSE = 250
_REACH = 700
_REACH_WHEN_ABOUT = 4000
_BEFORE = 2.5
_BARE_SURNAME = 200
# Characters of each page: sentences to parse, and lines only to split into words.
_BUDGETS = {True: 6000, False: 3500}
# However long a page about them is, the sentences on the events of a life are parsed, up to this many more characters.
_MOST_BEYOND_BUDGET = 400_000
_LIFE_EVENT = re.compile(
    r"\b(?:born|died|marri(?:ed|age)|wife|husband|daughters?|sons?|children|father|mother|brother|sister|graduat\w+"
    r"|educated|studied|degree|doctorate|awarded|prize|medal|won the|elected|appointed|joined|founded|served as"
    r"|worked)\b"
)
_CONTACT = re.compile(r"@|\b(?:tel|phone|telephone|fax)\b")
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Hh]is|[Ss]he|[Hh]er)\b")
_FIRST_PERSON = re.compile(r"\b(?:I(?: am|'m|’m| was| have| \w+ed| work| teach| hold| went| got)|[Mm]y)\b")
_SUBJECTLESS = re.compile(r"\b(?:[Bb]orn|[A-Za-z]+ed (?:in|at|from|to|as|by))\b")
# Without a name, a date or a description in it, a sentence holds no value.
_INFORMATIVE = re.compile(
    r" [A-Z]\w|\d{4}|\b(?:is|was|am|as|became|become|been|being|,) (?:\w+ )?(?:an?|the) |(?:ored|ied) in "
)


class Passage(NamedTuple):
    """A sentence or line. One that is not worth parsing is only split into words."""

    start: int
    end: int
    parse: bool


def select_passages(layout: Layout, name: PersonName) -> list[Passage]:
    page = _Page(layout, name)
    if not page.named:
        return []
    reach = _REACH_WHEN_ABOUT if page.about else _REACH
    spans = (span for block in layout.blocks for span in pieces(layout.text, block.start, block.end))
    near = sorted((gap, start, end) for start, end in spans if (gap := page.distance(start, end)) <= reach)
    passages, budgets = [], dict(_BUDGETS)
    for gap, piece_start, piece_end in near:
        if max(budgets.values()) <= 0 and not page.tells_of_life(piece_start, piece_end):
            continue
        if gap > _CLOSE and not page.could_matter(piece_start, piece_end):
            continue
        for start, end in split_sentences(layout.text, piece_start, piece_end):
            gap = page.distance(start, end)
            if gap <= _CLOSE or (gap <= reach and page.could_matter(start, end)):
                exempt = page.tells_of_life(start, end) and budgets[True] > -_MOST_BEYOND_BUDGET
                parse = (exempt or budgets[True] > 0) and page.worth_parsing(start, end)
                if (exempt and parse) or budgets[parse] > 0:
                    budgets[parse] -= end - start
                    passages.append(Passage(start, end, parse))
    return sorted(passages)


class _Page:
    def __init__(self, layout: Layout, name: PersonName) -> None:
        self._text, self._folded = layout.text, fold(layout.text)
        self._name = name
        self._surnames = [found.start() for found in name.surname_pattern.finditer(self._folded)]
        self.named = [start for start in self._surnames if _has_given_name(self._folded, start, name)]
        self._headed = any(start < 300 or _in_heading(layout, start) for start in self.named)
        self.about = self._headed or len(self.named) >= 3
        self._links = {(mark.start, mark.end) for mark in layout.marks if mark.kind == "link"}

    def distance(self, start: int, end: int) -> float:
        gap = min(_distance(self.named, start, end), _distance(self._surnames, start, end) + _BARE_SURNAME)
        is_contact = self._headed and end - start < 80 and _CONTACT.search(self._folded, start, end)
        return min(gap, _CLOSE) if is_contact else gap

    def could_matter(self, start: int, end: int) -> bool:
        """Away from the name, only prose about somebody does, and the lines of their own page that are not menus."""
        if end - start < 120 and (start, end) not in self._links:
            return self._headed or self.distance(start, end) <= _REACH
        return self._speaks_of_somebody(start, end)

    def tells_of_life(self, start: int, end: int) -> bool:
        return self._headed and bool(_LIFE_EVENT.search(self._folded, start, end))

    def worth_parsing(self, start: int, end: int) -> bool:
        sentence = self._text[start:end]
        words = sentence.split()
        if len(words) < 4 or not (self._speaks_of_somebody(start, end) or self._names_them(start, end)):
            return False
        is_list = len(words) > 12 and sum(word[0].islower() for word in words) < 0.3 * len(words)
        rest = sentence.replace(self._name.surname.title(), "")
        # The classifier takes a short sentence that is mostly names for a heading.
        is_sentence = sentence[-1] == "." or is_prose(sentence) or self._is_entry(start)
        return is_sentence and not is_list and any(map(str.islower, words)) and bool(_INFORMATIVE.search(rest))

    def _names_them(self, start: int, end: int) -> bool:
        return _distance(self._surnames, start, end) == 0

    def _is_entry(self, start: int) -> bool:
        """Reference books leave out the subject: "Born in Leeds; educated at home"."""
        return bool(_SUBJECTLESS.search(self._text, start, start + 40))

    def _speaks_of_somebody(self, start: int, end: int) -> bool:
        return bool(
            _PRONOUN.search(self._text, start, end)
            or (self._headed and _FIRST_PERSON.search(self._text, start, end))
            or self._is_entry(start)
            or (self._name.given and self._name.given[0] in self._folded[start:end])
        )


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
    block = layout.blocks[layout.block_at(position)]
    return block.tag in ("title", "h1", "h2")


def _distance(anchors: list[int], start: int, end: int) -> float:
    index = bisect_left(anchors, start)
    to_next = max(anchors[index] - end + 1, 0) * _BEFORE if index < len(anchors) else float("inf")
    return min(start - anchors[index - 1], to_next) if index else to_next
