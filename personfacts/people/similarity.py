"""How alike two values of an attribute are, from 0 to 1, by the measure that the rule file gives the attribute."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import lru_cache
from math import sqrt

from rapidfuzz.distance import Levenshtein

from nlp.names import fold
from personfacts.errors import UserError
from personfacts.rulebook import Step

Measure = Callable[[str, str], float]
_WORD = re.compile(r"[^\W_]+")
_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
# Dates this many days apart have nothing in common.
_UNRELATED_DAYS = 2 * 365


def measures_of(step: Step) -> Mapping[str, Measure]:
    """By attribute, from the `ComparedBy` facts."""
    named = {str(attribute): str(measure) for attribute, measure in step.program.facts.get("ComparedBy", ())}
    if unknown := sorted(set(named.values()) - MEASURES.keys()):
        raise UserError(f"ComparedBy names the measure {unknown[0]!r}. The measures are {', '.join(MEASURES)}.")
    return {attribute: MEASURES[measure] for attribute, measure in named.items()}


def plain(text: str) -> str:
    """Its words, folded, without a leading article."""
    return " ".join(_WORD.findall(fold(text))).removeprefix("the ")


def year_of(value: str) -> int | None:
    return int(found[0]) if (found := re.search(r"(?<!\d)\d{4}(?!\d)", value)) else None


def best_match(measure: Measure, first: Sequence[str], second: Sequence[str]) -> float:
    return max((measure(one, other) for one in first for other in second), default=0.0)


@lru_cache(maxsize=4096)
def _days(value: str) -> tuple[int, int] | None:
    """The first and last day that a date, a month or a year may mean."""
    found = _DATE.match(value)
    try:
        year, month, day = found.groups() if found else (year_of(value), None, None)
        first = date(int(year or 0), int(month or 1), int(day or 1)).toordinal()
    except ValueError:
        return None
    return first, first + (0 if day else 30 if month else 364)


def _dates(first: str, second: str) -> float:
    one, other = _days(first), _days(second)
    if not (one and other):
        return float(first == second)
    return max(1 - max(one[0] - other[1], other[0] - one[1], 0) / _UNRELATED_DAYS, 0.0)


def _by_words(formula: Callable[[int, int, int], float]) -> Measure:
    def measure(first: str, second: str) -> float:
        one, other = set(first.split()), set(second.split())
        return formula(shared, len(one), len(other)) if (shared := len(one & other)) else 0.0

    return measure


MEASURES: Mapping[str, Measure] = {
    "levenshtein": Levenshtein.normalized_similarity,
    "cosine": _by_words(lambda shared, one, other: shared / sqrt(one * other)),
    "jaccard": _by_words(lambda shared, one, other: shared / (one + other - shared)),
    "dice": _by_words(lambda shared, one, other: 2 * shared / (one + other)),
    "days": _dates,
}
