"""Reads a sentence as a row of phrases: TARGET , JOB of MAJOR at SCHOOL .

Candidates are built from phrases, and contexts are described by their classes, which carry over to other people.
"""

import re

from nlp.evidence.document import Document, Phrase, Sentence
from nlp.evidence.people import GIVEN_LISTS
from nlp.values import find_values

BODY_LISTS = (("award", "AWARD"), ("school", "SCHOOL"), ("department", "DEPT"), ("organization", "ORG"))
_WHOLE_LISTS = (
    *(("award-name", "AWARD"), ("country", "COUNTRY"), ("region", "REGION"), ("city", "CITY")),
    *(("nationality", "NATION"), ("major", "MAJOR"), ("institution", "ORG"), ("month", "MONTH"), ("kin", "KIN")),
)
_WORD_LISTS = (("kin", "KIN"), ("distant-kin", "FARKIN"), ("major", "MAJOR"))
_VALUE_KINDS = {"spelled-email": "EMAIL", "masked-email": "EMAIL"}
_BODY_HEADS = frozenset(name for name, _ in BODY_LISTS)
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th|d)")
_NEVER_NAMES = frozenset(
    {"born", "died", "married", "graduated", "attended", "winner", "recipient", "awarded", "received"}
)
_AWARD_ENDS = frozenset({"prize", "award", "medal"})
LIST_JOINS = frozenset({",", "and", "&", "/", ";", "or"})
_LIST_KINDS = {
    **{kind: kind for kind in ("JOB", "DEGREE", "AWARD", "MAJOR")},
    **dict.fromkeys(("PERSON", "GIVEN"), "PERSON"),
    **dict.fromkeys(("ORG", "SCHOOL", "ACRONYM"), "ORG"),
}
_TIGHT_JOINS = frozenset({"-", "'s", "’s", "'", "’"})


def find_phrases(document: Document, sentence: Sentence) -> None:
    claims = _Claims(len(sentence.words))
    offset = sentence.starts[0]
    for start, stop, kind, normalized in find_values(document.text_of(sentence)):
        first, end = sentence.tokens_over(offset + start, offset + stop)
        if first < end:
            document.value_mention(sentence, first, end, offset + start, offset + stop, kind).normalized = normalized
            claims.claim(first, end, _VALUE_KINDS.get(kind, kind.upper()))
    for person in sentence.people:
        if person.who == "target":
            claims.claim(person.first, person.end, "TARGET")
        elif person.how != "pronoun":
            claims.claim(person.first, person.end, "PERSON")
    longest_first = sorted(sentence.matches.items(), key=lambda match: match[0][0] - match[0][1])
    for (first, end), lists in longest_first:
        if "degree" in lists and not _follows_place(sentence, first, lists):
            claims.claim(first, end, "DEGREE")
        elif "occupation" in lists and not _begins_body(sentence, end):
            while first and "occupation-modifier" in sentence.lists[first - 1] and claims.is_free(first - 1):
                first -= 1
            # In "Harbour University professor", the capitals belong to the name.
            while first < end - 1 and first and sentence.capitalised[first] and not sentence.capitalised[end - 1]:
                first += 1
            claims.claim(first, end, "JOB")
        elif "honorific" in lists and not _begins_body(sentence, end) and not _ends_name(sentence, first, end):
            claims.claim(first, end, "TITLE")
    marks = (mark for mark in document.marks_over(sentence) if mark.kind != "bold")
    _claim_proper_names(sentence, claims, {edge for mark in marks for edge in (mark.start, mark.end + 1)})
    for (first, end), lists in longest_first:
        if kind := next((kind for name, kind in _WORD_LISTS if name in lists), ""):
            claims.claim(first, end, kind)
    sentence.phrases = claims.phrases(sentence)
    sentence.phrase_at = [
        number for number, phrase in enumerate(sentence.phrases) for _ in range(phrase.first, phrase.end)
    ]


class _Claims:
    """Tokens go to the first phrase that claims them."""

    def __init__(self, length: int) -> None:
        self._taken = [False] * length
        self._claimed: dict[int, Phrase] = {}

    def is_free(self, index: int) -> bool:
        return index < len(self._taken) and not self._taken[index]

    def claim(self, first: int, end: int, kind: str) -> None:
        if not any(self._taken[first:end]):
            self._taken[first:end] = [True] * (end - first)
            self._claimed[first] = Phrase(first, end, kind)

    def phrases(self, sentence: Sentence) -> list[Phrase]:
        phrases, index = [], 0
        while index < len(self._taken):
            word = sentence.lowered[index]
            phrase = self._claimed.get(index) or Phrase(index, index + 1, "NUM" if word[0].isdigit() else word)
            phrases.append(phrase)
            index = phrase.end
        return phrases


def _follows_place(sentence: Sentence, first: int, lists: set[str]) -> bool:
    """The "MA" of "Boston, MA" is a state."""
    return "region" in lists and sentence.word(first - 1) == "," and "city" in sentence.lists[first - 2]


def _ends_name(sentence: Sentence, first: int, end: int) -> bool:
    """The "Dame" of "Notre Dame" is no title."""
    after_name = first > 1 and sentence.capitalised[first - 1] and not sentence.lists[first - 1] & {"honorific"}
    return after_name and sentence.words[first].istitle() and sentence.word(end) in ("", ",", ".", ")", "in")


def _begins_body(sentence: Sentence, end: int) -> bool:
    """The "General" of "General Motors Corporation" is no rank."""
    for index in range(end, min(end + 3, len(sentence.words))):
        if not sentence.capitalised[index]:
            break
        if not _BODY_HEADS.isdisjoint(sentence.listed(index, index + 1)):
            return True
    return False


def _claim_proper_names(sentence: Sentence, claims: _Claims, edges: set[int]) -> None:
    """A name does not run across `edges`, where a link or italics begin or end."""
    words, capitalised = sentence.words, sentence.capitalised

    def is_proper(index: int) -> bool:
        return claims.is_free(index) and capitalised[index] and sentence.lowered[index] not in _NEVER_NAMES

    index = 0
    while index < len(words):
        first, index = index, index + 1
        numbered = is_proper(first + 1) and _ORDINAL.fullmatch(words[first])
        if not (is_proper(first) or numbered) or _is_only_capitalised_as_first(sentence, first):
            continue
        while True:
            joiner = sentence.word(index)
            tight = joiner in _TIGHT_JOINS and sentence.touches_next(index - 1)
            if index < len(words) and (sentence.starts[index] in edges or _ends_award(sentence, index)):
                break
            if is_proper(index):
                index += 1
            elif (tight or joiner == "&" or _is_abbreviation_stop(sentence, index)) and is_proper(index + 1):
                index += 2
            elif joiner == "." and sentence.listed(index - 1, index + 1) and index + 1 < len(words):
                index += 1
            else:
                break
        claims.claim(first, index, _class_of(sentence, first, index))


def _ends_award(sentence: Sentence, index: int) -> bool:
    """In lists, the work follows its prize with nothing in between."""
    return (
        sentence.lowered[index - 1] in _AWARD_ENDS
        and "award" not in sentence.lists[index]
        and sentence.capitalised[index]
    )


def _is_abbreviation_stop(sentence: Sentence, index: int) -> bool:
    return sentence.word(index) == "." and len(sentence.words[index - 1]) <= 5


def _is_only_capitalised_as_first(sentence: Sentence, index: int) -> bool:
    tags = sentence.parse.tags
    if index or sentence.words[0].isupper():
        return False
    return bool(tags) and tags[0][0] in "VRIWDC" and not sentence.lists[0]


def _class_of(sentence: Sentence, first: int, end: int) -> str:
    whole = sentence.listed(first, end)
    heads = set().union(*sentence.lists[first:end])
    for table, lists in ((_WHOLE_LISTS[:4], whole), (BODY_LISTS, heads), (_WHOLE_LISTS[4:], whole)):
        if kind := next((kind for name, kind in table if name in lists), ""):
            return kind
    if end - first == 1 and not GIVEN_LISTS.isdisjoint(whole):
        return "GIVEN"
    if end - first == 1 and len(sentence.words[first]) == 1:
        return sentence.lowered[first]
    return "ACRONYM" if end - first == 1 and sentence.words[first].isupper() else "PROPER"


def list_start(sentence: Sentence, number: int) -> int:
    """The number of the first phrase of the list that this one is in: "poet", in "poet, critic and novelist"."""
    phrases = sentence.phrases
    kind = _LIST_KINDS.get(phrases[number].kind)
    previous = number - 1
    while kind and previous > 0 and phrases[previous].kind in LIST_JOINS | {"a", "an", "the"}:
        previous -= 1
        if _LIST_KINDS.get(phrases[previous].kind) == kind and phrases[previous + 1].kind in LIST_JOINS:
            number, previous = previous, previous - 1
    return number
