"""A user's corrections: this fact is wrong (or right); these two pages are, or are not, about one person."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from personfacts.errors import UserError
from personfacts.inputs.json_lines import attribute_name
from personfacts.inputs.tables import Row, read_table, read_text
from personfacts.scoring.attributes import comparison_key

_HEADINGS = {
    "verdict": ("correction",),
    "name": (),
    "page": ("pageid",),
    "attribute": (),
    "value": (),
    "other": ("otherpage", "page2"),
}
# Spreadsheets curl quotes and lengthen dashes as people type.
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
_NEEDS = {
    "wrong": ("name", "attribute", "value"),
    "right": ("name", "page", "attribute", "value"),
    "same": ("name", "page", "other"),
    "different": ("name", "page", "other"),
}


class FactCorrection(NamedTuple):
    """A `page` of "" stands for every page of the name."""

    name: str
    page: str
    attribute: str
    value: str
    is_right: bool
    place: str

    def is_of(self, page: str, attribute: str, value: str) -> bool:
        return _fact_key(*self[:4]) == _fact_key(self.name, page, attribute, value)


class PairCorrection(NamedTuple):
    name: str
    page: str
    other: str
    is_same: bool
    place: str


@dataclass(frozen=True)
class Corrections:
    """Keyed so that letter case, spacing, a final full stop and the spelling of a date make no difference."""

    facts: dict[tuple[str, str, str, str], FactCorrection]
    pairs: dict[str, list[PairCorrection]]

    def verdict(self, name: str, page: str, attribute: str, value: str) -> bool | None:
        """Whether the user said that this fact is right or wrong. A row for the page wins over one for all pages."""
        for scope in (page, ""):
            if correction := self.facts.get(_fact_key(name, scope, attribute, value)):
                return correction.is_right
        return None

    def check_attributes(self, known: Collection[str]) -> None:
        """A misspelt attribute would otherwise correct nothing, unnoticed."""
        for fact in self.facts.values():
            if fact.attribute not in known:
                raise UserError(f"{fact.place}: {fact.attribute!r} is no attribute. They are {', '.join(known)}.")

    def facts_of(self, name: str) -> list[FactCorrection]:
        return self._facts_by_name.get(_fold(name), [])

    @cached_property
    def _facts_by_name(self) -> dict[str, list[FactCorrection]]:
        by_name: dict[str, list[FactCorrection]] = {}
        for key, fact in self.facts.items():
            by_name.setdefault(key[0], []).append(fact)
        return by_name

    def pairs_of(self, name: str) -> list[PairCorrection]:
        return self.pairs.get(_fold(name), [])


class IdleCorrections:
    """Finds the rows that did nothing: a spreadsheet has turned the page 7 into 7.0, or a value is not as reported."""

    def __init__(self, corrections: Corrections | None) -> None:
        self._waiting: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._unmatched: dict[tuple[str, str, str, str], str] = {}
        if corrections:
            self._unmatched = {key: fact.place for key, fact in corrections.facts.items() if not fact.is_right}
            for (name, page, _, _), fact in corrections.facts.items():
                self._waiting[name, page].append(fact.place)
            for name, pairs in corrections.pairs.items():
                for pair in pairs:
                    self._waiting[name, pair.page].append(pair.place)
                    self._waiting[name, pair.other].append(pair.place)

    def see(self, name: str, page: str) -> None:
        for scope in (page, "") if self._waiting else ():
            self._waiting.pop((_fold(name), scope), None)

    def withdraw(self, name: str, page: str, attribute: str, value: str) -> None:
        for scope in (page, ""):
            self._unmatched.pop(_fact_key(name, scope, attribute, value), None)

    def notices(self) -> list[str]:
        unread = dict.fromkeys(place for own in self._waiting.values() for place in own)
        unmatched = [place for place in self._unmatched.values() if place not in unread]
        causes = {
            "no such name or page was read, so the row had no effect.": list(unread),
            "no reported fact has this attribute and value, so the row removed nothing. "
            "Copy the whole value as the results have it.": unmatched,
        }
        return [
            places[0] + f" (and {len(places) - 1:,} more)" * (len(places) > 1) + f": {cause}"
            for cause, places in causes.items()
            if places
        ]


def read_corrections(path: Path | str) -> Corrections:
    text = read_text(path)
    rows = read_table(text, str(path), _HEADINGS, lambda fields: "verdict" in fields and "name" in fields)
    if rows is None and text.strip():
        raise UserError(f"{path} has no header. Its first row should be {','.join(_HEADINGS)}.")
    corrections = Corrections({}, {})
    # A copy of facts.csv with a verdict column has it filled in on a few rows only.
    for row in (row for row in rows or () if row.cells["verdict"]):
        _add(corrections, row)
    if rows and not (corrections.facts or corrections.pairs):
        raise UserError(f"{path}: no row has a verdict, which is one of {', '.join(_NEEDS)}.")
    for pairs in corrections.pairs.values():
        _check_consistent(pairs)
    return corrections


def _add(corrections: Corrections, row: Row) -> None:
    verdict, name, page, attribute, value, other = (row.cells[field] for field in _HEADINGS)
    verdict = verdict.lower()
    if verdict not in _NEEDS:
        raise UserError(f"{row.place}: the verdict is {verdict!r}, but must be one of {', '.join(_NEEDS)}.")
    if absent := [field for field in _NEEDS[verdict] if not row.cells[field]]:
        raise UserError(f"{row.place}: a {verdict!r} row needs {', '.join(_NEEDS[verdict])}; {absent[0]} is empty.")
    if verdict in ("same", "different"):
        pair = PairCorrection(name, page, other, verdict == "same", row.place)
        corrections.pairs.setdefault(_fold(name), []).append(pair)
        return
    fact = FactCorrection(name, page, attribute_name(attribute), value, verdict == "right", row.place)
    earlier = corrections.facts.setdefault(_fact_key(*fact[:4]), fact)
    if earlier.is_right != fact.is_right:
        raise UserError(f"{row.place} contradicts {earlier.place}. Remove one of them.")


def _check_consistent(pairs: list[PairCorrection]) -> None:
    from scipy.cluster.hierarchy import DisjointSet

    people = DisjointSet(page for pair in pairs for page in (pair.page, pair.other))
    for pair in pairs:
        if pair.is_same:
            people.merge(pair.page, pair.other)
    for pair in pairs:
        if not pair.is_same and people.connected(pair.page, pair.other):
            raise UserError(
                f"{pair.place}: pages {pair.page} and {pair.other} are called different, "
                "but the 'same' rows make them one person. Remove one of these rows."
            )


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_STRAIGHT).split())


def _fact_key(name: str, page: str, attribute: str, value: str) -> tuple[str, str, str, str]:
    """Spreadsheets rewrite dates, so a date goes by its normal form."""
    from nlp.values.dates import find_dates

    dates = (date.normalized for date in find_dates(value) if date.end - date.start == len(value))
    return _fold(name), page, attribute, next(dates, None) or comparison_key(_fold(value))
