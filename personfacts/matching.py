"""Picks, for each row of a list of names, the profile that is most likely that person's.

A row's person is one of the name's profiles or none of them. Each starts with a chance in proportion to its pages,
which the row's affiliation multiplies. The factors are set by hand, so the probabilities are not calibrated.
Rows with different ids are different people, so they compete for the profiles.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from nlp.names import fold
from nlp.words import FUNCTION_WORDS
from personfacts.inputs.names import ListedPerson
from personfacts.model import CleanPage, Match, Profile

Item = TypeVar("Item")

# That the person is on none of the pages is as likely as a profile of this many pages.
_ABSENT = 0.25
_IN_PROFILE, _ON_PAGE, _NOWHERE = 60.0, 12.0, 0.1
_ROUNDS = 200
_BODIES = ("affiliation", "school")
_SHORTEST_ABBREVIATION = 3
_KINDS = ("university", "college", "school", "institute", "department", "company", "inc", "ltd", "llp", "llc", "gmbh")


def with_matches(records: Iterable[Item], listed: Sequence[ListedPerson]) -> Iterator[Item | Match]:
    """The records, in which pages come before profiles, and then a match for each row."""
    rows: defaultdict[str, list[ListedPerson]] = defaultdict(list)
    for row in listed:
        rows[row.name].append(row)
    shown: set[tuple[ListedPerson, str]] = set()
    odds: defaultdict[ListedPerson, dict[str, float]] = defaultdict(dict)
    pages: dict[tuple[str, str], tuple[str, ...]] = {}
    for record in records:
        if isinstance(record, CleanPage) and (own := [row for row in rows.get(record.name, ()) if row.affiliation]):
            text = _spaced(record.text)
            shown |= {(row, record.page) for row in own if _spaced(row.affiliation) in text}
        elif isinstance(record, Profile) and record.name in rows:
            pages[record.name, record.person] = record.pages
            for row in rows[record.name]:
                odds[row][record.person] = _odds(row, record, any((row, page) in shown for page in record.pages))
        yield record
    chosen = {row: choice for own in rows.values() for row, choice in _choices(own, odds)}
    for row in listed:
        if row in chosen:
            person, probability = chosen[row]
            yield Match(row.id, row.name, row.affiliation, person, round(probability, 4), pages[row.name, person])
        else:
            yield Match(row.id, row.name, row.affiliation, None, 0.0, ())


def _choices(
    rows: Sequence[ListedPerson], odds: Mapping[ListedPerson, Mapping[str, float]]
) -> Iterator[tuple[ListedPerson, tuple[str, float]]]:
    """For the rows of one name, each one's profile and its probability, if any profile is left for it."""
    # An id that the input gave as a page's `person` settles the matter, for that row and against the others.
    settled = {row.id for row in rows if row.id in odds[row]}
    yield from ((row, (row.id, 1.0)) for row in rows if row.id in settled)
    people = [person for person in odds[rows[0]] if person not in settled]
    rows = [row for row in rows if row.id not in settled]
    if not (rows and people):
        return
    weights = np.array([[odds[row][person] for person in people] for row in rows], float)
    competes = np.array([[bool(row.id)] for row in rows])
    # Belief propagation over the one-to-one assignments. `left` is what a row's rivals leave it of each profile.
    left = weights
    for _ in range(_ROUNDS if competes.sum() > 1 else 0):
        claims = competes * weights / (_ABSENT + left.sum(1, keepdims=True) - left)
        left = weights / (1 + competes * (claims.sum(0) - claims))
    chances = left / (_ABSENT + left.sum(1, keepdims=True))
    won = competes & (chances > 0.5)
    chances[competes & won.any(0) & ~won] = 0
    for row, own in zip(rows, chances, strict=True):
        if own.any():
            yield row, (people[own.argmax()], float(own.max()))


def _odds(row: ListedPerson, profile: Profile, is_on_a_page: bool) -> float:
    if not row.affiliation:
        return len(profile.pages)
    values = (value for attribute in _BODIES for value in profile.attributes.get(attribute, ()))
    agreeing = (v.probability for v in values if any(_agree(row.affiliation, text) for text in (v.value, *v.variants)))
    return len(profile.pages) * (_IN_PROFILE * max(agreeing, default=0) + (_ON_PAGE if is_on_a_page else _NOWHERE))


def _agree(first: str, second: str) -> bool:
    """Whether one is the other's initials, or has all its words, perhaps abbreviated, and one that tells."""
    shorter, longer = sorted((_words(first), _words(second)), key=len)
    if len(longer) > 1 and "".join(shorter) == "".join(word[0] for word in longer):
        return True
    telling = any(not any(_same_word(word, kind) for kind in _KINDS) for word in shorter)
    return telling and all(any(_same_word(word, other) for other in longer) for word in shorter)


def _same_word(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    return word == other or (longer in _KINDS and len(shorter) >= _SHORTEST_ABBREVIATION and longer.startswith(shorter))


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", fold(text)) if word not in FUNCTION_WORDS]


def _spaced(text: str) -> str:
    return f" {' '.join(_words(text))} "
