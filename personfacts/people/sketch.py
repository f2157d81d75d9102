"""The little that is kept of a page for telling namesakes apart: its facts, and what stands near the name."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from nlp.names import SUFFIXES, PersonName, fold
from personfacts.analysis import Analysed
from personfacts.model import Fact, Page

# In an excerpt, these stand before each mention of the target in full, and by surname alone.
FULL_NAME, SURNAME = "\x01", "\x02"

_FULL_NAMINGS = ("exact", "variant", "inverted", "initial")
_NEIGHBOURS = {"person": "people", "ner-org": "bodies", "body-chain": "bodies", "ner-place": "places"}
_EXCERPT = 6000
_MOST_MENTIONS = 300
_MOST_ENTRIES = 30
_OPENING_SHARE = 0.6
_LEAST_ENTRY_WORDS = 5
_LONGEST_ENTRY = 400
# A name counts half at this many characters from the target.
_HALF_CLOSENESS = 300
_WORDING = 80
_ANNOUNCED_BEFORE = re.compile(r"(?:people|persons) (?:named|called|with the name) \W?$", re.IGNORECASE)
_ANNOUNCED_AFTER = re.compile(r"\W? (?:(?:may|can) (?:also )?refer to|is the name of)")
_WORD = re.compile(r"\w+")


class _Mention(NamedTuple):
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class Sketch:
    """A page, or one of its `entries`: the lines that open with the name, and so may each describe a namesake.

    `wordings` has the words around each fact, by which a copied passage is known. `neighbours` gives the closeness
    of the "people", "bodies" and "places" named near the target. `additions` counts what each full mention adds to
    the name: "f", "fitzgerald", "jr" or "". A page `is_list` if it says that it lists namesakes, or its entries
    have three middle initials.
    """

    page: Page
    facts: tuple[Fact, ...]
    wordings: tuple[str, ...]
    excerpt: str
    about: str
    neighbours: Mapping[str, Mapping[str, float]]
    additions: Mapping[str, int]
    is_list: bool = False
    entries: tuple["Sketch", ...] = ()


def sketch_pages(pages: Iterable[Analysed], facts: Iterable[Fact]) -> list[Sketch]:
    """One sketch for each page. All its words are read from `Analysed.text`, so what is masked there stays out."""
    by_page = defaultdict(list)
    for fact in facts:
        by_page[fact.name, fact.page].append(fact)
    return [_sketch(analysed, by_page[analysed.page.name, analysed.page.id]) for analysed in pages]


def name_words(name: str) -> set[str]:
    parsed = PersonName.parse(name)
    return {word for part in (*parsed.given, parsed.surname) for word in _WORD.findall(part)}


def _sketch(analysed: Analysed, facts: Sequence[Fact]) -> Sketch:
    text, tables = analysed.text, analysed.tables
    extents = {mention: (start, end) for mention, start, end in zip(*tables.get("Extent", ()), strict=True)}
    targets = sorted(
        _Mention(*extents[mention], FULL_NAME if naming in _FULL_NAMINGS else SURNAME)
        for mention, _, naming, _ in zip(*tables.get("Refers", ()), strict=True)
        if naming in (*_FULL_NAMINGS, "surname") and mention in extents
    )
    if not targets:
        surnames = PersonName.parse(analysed.page.name).surname_pattern.finditer(fold(text))
        targets = [_Mention(*found.span(), SURNAME) for found in surnames]
    others = sorted(
        {
            _Mention(*extents[mention], _NEIGHBOURS[shape])
            for mention, shape in zip(*tables.get("Shape", ()), strict=True)
            if shape in _NEIGHBOURS and mention in extents
        }
    )
    page, targets = replace(analysed.page, labels=None), targets[:_MOST_MENTIONS]

    def part(start: int, end: int, about: str, facts: Sequence[Fact]) -> Sketch:
        own = [target for target in targets if start <= target.start < end]
        near = others[bisect_left(others, (start,)) : bisect_left(others, (end,))]
        wordings = tuple(_wording(text, fact) for fact in facts)
        excerpt, additions = _excerpt(text, start, end, own), _additions(text, own, page.name)
        return Sketch(page, tuple(facts), wordings, excerpt, about, _neighbours(text, own, near), additions)

    whole = part(0, len(text), tables["About"][1][0] if "About" in tables else "mentioned", facts)
    announced = _announcement_end(text, targets)
    if page.person is not None or not (spans := _entry_spans(text, [t for t in targets if t.start >= announced])):
        return whole
    entries = tuple(
        part(start, end, "mentioned", [fact for fact in facts if fact.start is not None and start <= fact.start < end])
        for start, end in spans
    )
    initials = {added[0] for entry in entries for added in entry.additions if added and added not in SUFFIXES}
    return replace(whole, entries=entries, is_list=bool(announced) or len(initials) > 2)


def _excerpt(text: str, start: int, end: int, targets: Sequence[_Mention]) -> str:
    """The text within one distance of every mention, as wide as the length of an excerpt allows."""
    if not targets:
        return text[start : min(end, start + _EXCERPT)]
    starts = [target.start for target in targets]
    gaps = [after - before for before, after in pairwise(starts)]
    reach = _EXCERPT
    while (
        min(starts[0] - start, reach) + sum(min(gap, 2 * reach) for gap in gaps) + min(end - starts[-1], reach)
        > _EXCERPT
    ):
        reach = reach * 3 // 4
    pieces = [text[max(starts[0] - reach, start) : starts[0]]]
    for target, following in zip(targets, [*starts[1:], None], strict=True):
        if following is None:
            pieces += target.kind, text[target.start : min(target.start + reach, end)]
        elif following - target.start <= 2 * reach:
            pieces += target.kind, text[target.start : following]
        else:
            pieces += target.kind, text[target.start : target.start + reach], "\n", text[following - reach : following]
    return "".join(pieces)


def _neighbours(text: str, targets: Sequence[_Mention], others: Sequence[_Mention]) -> dict[str, dict[str, float]]:
    starts = [target.start for target in targets]
    closeness: dict[str, dict[str, float]] = {}
    for start, end, kind in others if starts else ():
        index = bisect_left(starts, start)
        distance = min(abs(start - near) for near in starts[max(index - 1, 0) : index + 1])
        named, words = closeness.setdefault(kind, {}), text[start:end]
        if _WORD.search(words):
            named[words] = named.get(words, 0.0) + 1 / (1 + distance / _HALF_CLOSENESS)
    return closeness


def _additions(text: str, targets: Sequence[_Mention], name: str) -> Counter[str]:
    own = name_words(name)
    given = PersonName.parse(name).given[:1]
    additions: Counter[str] = Counter()
    for written, count in Counter(text[start:end] for start, end, kind in targets if kind == FULL_NAME).items():
        words = _WORD.findall(fold(written))
        # "J. Smith" and "Jack Smith" say nothing of John Smith's middle name.
        if set(given) <= set(words):
            added = [word for word in words if word not in own]
            additions[" ".join(sorted(added, key=SUFFIXES.__contains__))] += count
    return additions


def _announcement_end(text: str, targets: Sequence[_Mention]) -> int:
    """Where the page last says, among its first mentions, that several people have the name. 0 if it does not."""
    return max(
        (
            end
            for start, end, _ in targets[:5]
            if _ANNOUNCED_AFTER.match(text, end) or _ANNOUNCED_BEFORE.search(text[max(start - 30, 0) : start])
        ),
        default=0,
    )


def _entry_spans(text: str, targets: Sequence[_Mention]) -> list[tuple[int, int]]:
    """Each line that opens with the name. One that holds little else, as a heading does, takes the next lines too."""
    openings = [
        (start, end)
        for start, end, kind in targets
        if kind == FULL_NAME and (start <= 6 or "\n" in text[start - 6 : start])
    ]
    # A text about one person names them inside its sentences too.
    if len(openings) < _OPENING_SHARE * len(targets):
        return []
    spans: dict[str, tuple[int, int]] = {}
    for (start, end), (following, _) in pairwise([*openings, (len(text), 0)]):
        stop, limit = end, min(following, start + _LONGEST_ENTRY)
        while stop < limit and len(_WORD.findall(text, end, stop)) < _LEAST_ENTRY_WORDS:
            stop = line_end if (line_end := text.find("\n", stop + 1, limit)) >= 0 else limit
        is_title = start <= 6 and (len(openings) > 2 or "\n" in text[start:stop])
        if len(_WORD.findall(text, end, stop)) > 1 and not is_title:
            spans.setdefault(text[start:stop], (start, stop))
    return list(spans.values())[:_MOST_ENTRIES] if len(spans) > 1 else []


def _wording(text: str, fact: Fact) -> str:
    if fact.start is None or fact.end is None:
        return ""
    before = text[max(fact.start - _WORDING, 0) : fact.start].rpartition("\n")[2]
    after = text[fact.end : fact.end + _WORDING].partition("\n")[0]
    return " ".join(_WORD.findall(f"{before}{fact.value}{after}".lower()))
