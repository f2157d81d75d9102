"""Whom to read a page for, when it comes with no name: the people on a list, or the person it is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log2

from nlp.layout import Layout
from nlp.lexicon import Lexicon
from nlp.names import PARTICLES, SUFFIXES, PersonName, fold
from nlp.words import FUNCTION_WORDS

_WORD = re.compile(r"[^\W\d_]+")
_NAME_TOKEN = re.compile(r"(?:[^\W\d_]\.)+|[^\W\d_]+(?:[-'’][^\W\d_]{2,})*|\S")
_INVERTED = re.compile(r"([^\W\d_][\w'’-]+), ([^\W\d_][\w'’-]+(?: [^\W\d_]\.)?)(?= ?(?:$|[(|,–-]))")
_GIVEN_NAMES = {"male-name", "female-name"}
_TITLES = {"honorific", "occupation", "occupation-modifier", "nationality", "degree"}
_BODIES = {"organization", "school", "department", "institution", "award", "award-name", "major", "degree"}
_PLACES = {"city", "region", "country"}
_PAGE_WORDS = frozenset(
    """home homepage page web website site official personal welcome profile biography bio obituary curriculum vitae
    cv resume résumé contact about news interview meet remembering staff people faculty wikipedia""".split()  # noqa: SIM905
)
_PERSONAL = r"\b(?:[Bb]orn|[Hh]e|[Ss]he|[Hh]is|[Hh]er|I am|[Mm]y)\b"
_SELF = r"\b(?:I am|I'm|Born|Date of [Bb]irth|Curriculum [Vv]itae)\b"
_NICKNAME = re.compile(r'(?<=\w )["“][\w ]{1,20}["”](?= \w)')
_PLACE_SCORES = {"title": 3, "h1": 3, "card": 3, "first": 2, "only": 2, "h2": 1, "opening": 1, "body": 0}
_MENTION_SCORE = 1.5
_CHARACTERS_PER_MENTION = 1000
_LINE = 1000
_BLOCKS = 5000
_COUNTED = 100_000
_OPENING = 200
_READ = 5000
_LEAST_SCORE = 3.0
_TRIED = 4


class NameIndex:
    """Finds which of many names a text may hold, in one pass: a surname with the right initial close by."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in map(PersonName.parse, dict.fromkeys(names)):
            if words := _WORD.findall(name.surname):
                self._names[words[0]][name.given[0][0] if name.given else ""].append(name.text)

    def found_in(self, text: str) -> dict[str, list[int]]:
        """Each name, in order, with the places of its surname."""
        words = list(_WORD.finditer(fold(text)))
        found: defaultdict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(words):
            if by_initial := self._names.get(word[0]):
                for initial in {"", *(near[0][0] for near in words[max(at - 5, 0) : at + 4])}:
                    for name in by_initial.get(initial, ()):
                        found[name].append(word.start())
        return dict(sorted(found.items()))


def subject_of(layout: Layout, lexicon: Lexicon) -> str:
    """The name of the person who heads the page or recurs in it, or ""."""
    text = layout.text[:_COUNTED]
    mentions = Counter(_WORD.findall(fold(text)))
    places: defaultdict[str, set[str]] = defaultdict(set)
    for name, place in _placed_names(layout, lexicon):
        # Without middle initials, so that a person's pages come under one name.
        places[re.sub(r"(?<=\w\w) (?:\w\.)+(?= )", "", _trimmed(name, text))].add(place)
    if len(places) == 1:
        next(iter(places.values())).add("only")
    scores = {}
    for name, own in places.items():
        count = mentions[_WORD.findall(fold(name))[-1]]
        if own - {"body", "only"} or count * _CHARACTERS_PER_MENTION >= len(text):
            scores[name] = sum(_PLACE_SCORES[place] for place in sorted(own)) + _MENTION_SCORE * log2(count or 1)
    ranked = sorted((name for name in scores if scores[name] >= _LEAST_SCORE), key=lambda name: -scores[name])
    return next((name for name in ranked[:_TRIED] if _is_person(name, places[name], text, lexicon)), "")


def _placed_names(layout: Layout, lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    marked = [mark.start for mark in layout.marks if mark.kind == "property" and mark.detail in ("name", "fn")]
    for block in layout.blocks[:_BLOCKS]:
        has_card = block.card >= 0 and len(marked) <= 2
        if block.start > _READ and block.tag != "h1" and not has_card:
            continue
        for offset, name in _names_in(layout.text[block.start : min(block.end, block.start + _LINE)], lexicon):
            start = block.start + offset
            yield name, block.tag if block.tag in _PLACE_SCORES else "opening" if start < _OPENING else "body"
            if start == 0:
                yield name, "first"
            if has_card and start in marked:
                yield name, "card"


def _trimmed(name: str, text: str) -> str:
    """Headings capitalise every word, so "Ada Lovelace Speaks" is cut to the part that the page repeats."""
    words = name.split()
    for length in range(2, len(words)):
        shorter = " ".join(words[:length])
        if shorter[-1] != "." and text.count(shorter) > max(text.count(name), text.count(words[-1])):
            return shorter
    return name


def _is_person(name: str, places: set[str], text: str, lexicon: Lexicon) -> bool:
    words = name.split()
    if "card" in places:
        return True
    if lexicon.lists_of(name) & (_BODIES | _PLACES | _TITLES):
        return False
    spelled = re.escape(words[-1])
    described = re.search(rf"{spelled}(?:, | \(| is | was | has | [a-z]+ed ).{{0,200}}?{_PERSONAL}", text[: 2 * _READ])
    if lexicon.lists_of(words[0]) & _GIVEN_NAMES:
        return not lexicon.lists_of(words[-1]) & _BODIES or (len(words) == 2 and bool(described))
    # With a given name that no list has, the page must speak of them as of a person.
    if any(lexicon.lists_of(word) & _BODIES or f" {word.lower()} " in text for word in words if word.istitle()):
        return False
    following = re.findall(rf"{spelled}(?:\n|, | - | is | was )(.{{1,60}})", text[: 2 * _READ])
    kinds = {kind for line in following for *_, kind in lexicon.match(_WORD.findall(line)[:6])}
    return bool(described or "occupation" in kinds or re.search(rf"{spelled}.{{0,200}}{_SELF}", text[:_READ], re.S))


def _names_in(line: str, lexicon: Lexicon) -> Iterator[tuple[int, str]]:
    """Runs of two to five capitalised words, without the titles before them."""
    if (inverted := _INVERTED.match(line)) and lexicon.lists_of(inverted[2].split()[0]) & _GIVEN_NAMES:
        yield 0, _cased([*inverted[2].split(), inverted[1]])
    run: list[re.Match[str]] = []
    for token in _NAME_TOKEN.finditer(_NICKNAME.sub(lambda found: " " * len(found[0]), line) + " ."):
        word, low = token[0], token[0].lower()
        ends = low in FUNCTION_WORDS - {"will", "may", "he", "do"} or low in _PAGE_WORDS or low in SUFFIXES
        if (word[0].isupper() and not ends) or (run and low in PARTICLES):
            run.append(token)
            continue
        words = _without_titles([found[0] for found in run], lexicon)
        start = run[-len(words)].start() if words else 0
        while words and (words[-1].islower() or words[-1].endswith(".") or "degree" in lexicon.lists_of(words[-1])):
            words.pop()
        if 2 <= len(words) <= 5 and len(words[-1]) > 1:
            yield start, _cased(words)
        run = []


def _without_titles(words: Sequence[str], lexicon: Lexicon) -> list[str]:
    for at in range(len(words) - 3, -1, -1):
        lists = lexicon.lists_of(words[at], any_case=True)
        if lists & _TITLES and not lists & _GIVEN_NAMES and not words[at].endswith("."):
            return list(words[at + 1 :])
    return list(words)


def _cased(words: Sequence[str]) -> str:
    return " ".join(word.title() if word.isupper() else word for word in words)
