"""Which spellings of an attribute's values mean one thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping

from rapidfuzz.distance import Levenshtein

from nlp.words import FUNCTION_WORDS
from personfacts.people.similarity import plain

_NAMES = ("relatives", "mentor", "othername")
_NUMBERS = ("phone", "fax")
_ADDRESSES = ("email", "website")
_ABBREVIATED = ("affiliation", "school", "award", "degree", "occupation", "major")
_SHORT_WORDS = {
    "univ": "university",
    "dept": "department",
    "inst": "institute",
    "prof": "professor",
    "us": "united states",
    "usa": "united states",
    "uk": "united kingdom",
}
_EMPTY_WORDS = frozenset({"the", "of", "at", "and", "inc", "ltd", "llc", "llp", "plc"})
_ISO_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}")
_LEAST_MISSPELT = 9


def key_of(attribute: str, normalized: str) -> str:
    """Equal for spellings that differ only in case, punctuation, small words and common abbreviations."""
    if attribute in _ADDRESSES:
        return re.sub(r"^https?://(?:www\.)?|/(?:index\.html?)?$", "", normalized.lower())
    if attribute in _NUMBERS or _ISO_DATE.fullmatch(normalized):
        return normalized
    words = (_SHORT_WORDS.get(word, word) for word in plain(normalized.replace(".", "")).split())
    return " ".join(word for word in words if word not in _EMPTY_WORDS) or normalized


def full_forms(attribute: str, values: Mapping[str, str], sense_of: Callable[[str], str]) -> dict[str, str]:
    """From each key of `values` to the key that stands for its group. Earlier values are preferred.

    A short form joins a fuller one only if it fits no other: "1962" joins "1962-03-04" unless "1962-05-06" is there.
    """
    leader, firsts = {}, dict[object, str]()
    for key, value in values.items():
        # WordNet's longer job titles are loose: it has the chief operating officer for the chief executive.
        sense = "" if attribute == "occupation" and " " in key else sense_of(value)
        leader[key] = firsts.setdefault(sense or (key,), key)
    if attribute in _ABBREVIATED:
        _join_misspelt(leader)
    fuller, sizes = defaultdict(set), Counter(leader.values())
    for key, value in values.items():
        for short in _short_forms(attribute, key, value):
            if short in leader and leader[short] != leader[key] and sizes[leader[short]] == 1:
                fuller[leader[short]].add(leader[key])
    # Of "1962-03" and "1962-03-04", only the latter counts as a rival for "1962".
    fullest = {short: [key for key in keys if not keys & fuller.get(key, set())] for short, keys in fuller.items()}
    moved = {short: keys[0] for short, keys in fullest.items() if len(keys) == 1 and keys[0] not in fuller}
    return {key: moved.get(own, own) for key, own in leader.items()}


def _short_forms(attribute: str, key: str, value: str) -> Iterator[str]:
    words = key.split()
    if _ISO_DATE.fullmatch(key):
        yield from (key[:4], key[:7])
    elif attribute in _NUMBERS:
        yield from (key[-length:] for length in range(7, len(key)))
    elif attribute == "birthplace":
        parts = [key_of(attribute, part) for part in value.split(",")]
        yield from (" ".join(parts[start:end]) for start in range(len(parts)) for end in range(1, len(parts) + 1))
    elif attribute in _NAMES and len(words) > 1:
        first, *middle, last = words
        yield " ".join([first, *(word[0] for word in middle), last])
        if attribute != "othername":
            yield from (f"{first} {last}", f"{first[0]} {last}", first)
    elif attribute in _ABBREVIATED and len(words) > 1:
        yield "".join(word[0] for word in words if word not in FUNCTION_WORDS)
        yield "".join(word[0] for word in plain(value).split())
        if words[-1] in ("university", "college", "corporation", "company"):
            yield " ".join(words[:-1])


def _join_misspelt(leader: dict[str, str]) -> None:
    """Values that differ by one letter, inside one long word."""
    alike: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for key in leader:
        words = key.split()
        for index, word in enumerate(words):
            if len(word) >= _LEAST_MISSPELT and word.isalpha():
                rivals = alike[(*words[:index], word[:2], word[-1], *words[index + 1 :])]
                if near := [other for other in rivals if Levenshtein.distance(key, other, score_cutoff=1) <= 1]:
                    leader[key] = leader[near[0]]
                rivals.append(key)
