"""Finds keywords, such as pronouns, in a text and tells how each is tied to the person. It needs no parse."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from nlp.evidence.addresses import ACADEMIC_WORDS, holds_affiliation
from nlp.names import PersonName, fold
from nlp.words import FUNCTION_WORDS

MOST_USES = 3
_NEAR = 200
_REACH = 1500
_WORD = re.compile(r"[^\W\d_]+")
_HONORIFICS = frozenset({"dr", "prof", "mr", "ms", "mrs"})
_AS_OBJECT = re.compile(
    r"\b(?:by|with|under|of|to|and|for|advis[eo]r:?|supervisor:?)\s+"
    r"(?:(?:dr|prof|professor)\b\.?\s*)*(?:[\w.-]+ ){0,2}\Z"
)
_SENTENCE_GOES_ON = re.compile(r"\s*(?:\([^()]*\)\s*)?(?:is|was|has|received|joined|earned|holds)\b")
_TITLE_GAP = re.compile(r"\.?[ \xa0]?")
_NO_SURNAMES = ACADEMIC_WORDS | FUNCTION_WORDS
# As in "at George Washington University".
_BEFORE_PLACE = re.compile(r"\b(?:at|in|of|from|the) \Z")
# As in "the Ada Lovelace Professor of Computing".
_NAMED_CHAIR = re.compile(r"(?: (?!(?:is|was|a|an|and)\b)[\w.-]+){1,5} (?:professor|chair)\b")
_NEW_SUBJECT = re.compile(r"(?:[.!?] |\n)(?!The )[A-Z][a-z]+ [A-Z][a-z]+,? (?:said|says|told|wrote|is|was|has|who)\b")


class Use(NamedTuple):
    """Keywords of this value of the attribute stand in this setting."""

    attribute: str
    value: str
    setting: str


class KeywordFinder:
    """`keywords` and `honorifics` hold (attribute, value, word). `given_names` tell when somebody else is named."""

    def __init__(
        self,
        keywords: Iterable[tuple[str, str, str]],
        honorifics: Iterable[tuple[str, str, str]],
        given_names: frozenset[str],
    ) -> None:
        self._given_names = given_names - FUNCTION_WORDS
        self._meanings: dict[str, list[tuple[str, str, bool]]] = {}
        for rows, only_as_title in ((keywords, False), (honorifics, True)):
            for attribute, value, word in rows:
                self._meanings.setdefault(fold(word), []).append((attribute, value, only_as_title))
        words = "|".join(map(re.escape, sorted(filter(None, self._meanings), key=lambda word: (-len(word), word))))
        self._pattern = re.compile(rf"(?<![\w@/-])(?:{words or '(?!)'})(?![\w@/-])")

    def uses(self, text: str, name: PersonName, affiliation: str, is_snippet: bool) -> Mapping[Use, int]:
        """How often each value's keywords stand in each setting, up to `MOST_USES`."""
        folded = fold(text)
        found = list(self._pattern.finditer(folded))
        if not found:
            return {}
        mentions = list(self._mentions(folded, name))
        if not (mentions or is_snippet):
            return {}
        settings = [
            "anywhere",
            *["with-name"] * bool(mentions),
            *["with-affiliation"] * holds_affiliation(folded, affiliation),
        ]
        counts: Counter[Use] = Counter()
        for attribute, value, tie in self._ties(text, folded, found, mentions, name):
            counts.update(Use(attribute, value, setting) for setting in (tie, *settings))
        return {use: min(count, MOST_USES) for use, count in counts.items()}

    def _mentions(self, folded: str, name: PersonName) -> Iterator[tuple[int, int]]:
        """The surname, with the given names before it, unless it is another bearer's; or the first name alone."""
        own = {part for word in name.given for part in _WORD.findall(word)}
        spans = []
        for surname in name.surname_pattern.finditer(folded):
            start = surname.start()
            before = list(
                _WORD.finditer(folded, max(start - 40, folded.rfind("\n", max(start - 40, 0), start), 0), start)
            )
            for word in reversed(before):
                if not (word[0] in own or len(word[0]) == 1) or folded[word.end() : start].strip(" .-"):
                    is_relative = start == surname.start() and word[0] in self._given_names and word.end() + 1 == start
                    if is_relative and not any(part[:3] == word[0][:3] for part in own):
                        start = -1
                    break
                start = word.start()
            if start >= 0 and not (start == surname.start() and name.surname in self._meanings):
                spans.append((start, surname.end()))
        if name.given and len(first := name.given[0]) > 2 and (spans or len(folded) < _REACH):
            starts = {start for start, _ in spans}
            spans += (alone.span() for alone in _first_name_alone(folded, first) if alone.start() not in starts)
        return iter(sorted(spans))

    def _ties(
        self, text: str, folded: str, found: list[re.Match[str]], mentions: list[tuple[int, int]], name: PersonName
    ) -> Iterator[tuple[str, str, str]]:
        own = {*name.given, name.surname}
        passed = 0
        # Since the latest mention: how far the text has been read, whether it named another, and the values it used.
        read, others, first_values = 0, False, dict[str, str]()
        for keyword in found:
            start, end = keyword.span()
            while passed < len(mentions) and mentions[passed][0] <= start:
                read, others, first_values = mentions[passed][1], False, {}
                passed += 1
            if start < read or keyword[0] in own:
                continue
            is_title = passed < len(mentions) and bool(_TITLE_GAP.fullmatch(folded, end, mentions[passed][0]))
            latest = mentions[passed - 1] if passed else None
            if not is_title and mentions and abs(start - (latest or mentions[0])[0]) > _REACH:
                continue
            others = others or self._names_another(text, folded, max(read, start - _REACH), start, own)
            read = start
            for attribute, value, only_as_title in self._meanings[keyword[0]]:
                if is_title and (only_as_title or keyword[0] not in FUNCTION_WORDS):
                    yield attribute, value, "title"
                elif only_as_title:
                    continue
                elif others or first_values.setdefault(attribute, value) != value:
                    yield attribute, value, "others"
                else:
                    yield (
                        attribute,
                        value,
                        _tie_to(latest, folded, start) if latest else "ahead" if mentions else "unnamed",
                    )

    def _names_another(self, text: str, folded: str, start: int, end: int, own: set[str]) -> bool:
        """A name that opens a sentence, or a listed given name or a title and then a word."""
        if _NEW_SUBJECT.search(text, start, end):
            return True
        words = list(_WORD.finditer(folded, start, end))
        has_capitals = not text[start:end].islower() or not text[max(start - _NEAR, 0) : start].islower()
        return any(
            (word[0] in self._given_names or word[0] in _HONORIFICS)
            and word[0] not in own
            and following[0] not in _NO_SURNAMES
            and not _NAMED_CHAIR.match(folded, word.end())
            and not _BEFORE_PLACE.search(folded, max(word.start() - 6, 0), word.start())
            and not (has_capitals and text[word.start()].islower())
            for word, following in pairwise(words)
        )


def _first_name_alone(folded: str, first: str) -> Iterator[re.Match[str]]:
    start = folded.find(first)
    while start >= 0:
        word = _WORD.match(folded, start)
        if word and word[0] == first and not folded[start - 1 : start].isalpha():
            following = _WORD.match(folded, word.end() + 1)
            if not following or following[0] in FUNCTION_WORDS or following[0].endswith(("ed", "s")):
                yield word
        start = folded.find(first, start + 1)


def _tie_to(mention: tuple[int, int], folded: str, keyword: int) -> str:
    start, end = mention
    if _AS_OBJECT.search(folded, max(start - 50, 0), start) and not _SENTENCE_GOES_ON.match(folded, end):
        return "passing"
    return "loose" if keyword - end > _NEAR or "\n" in folded[end:keyword] else "tied"
