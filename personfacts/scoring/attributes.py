"""The WePS-2 attribute measure: exact matches of (page, attribute, value), after a light normalisation."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, Protocol

from personfacts.model import Page

Labels = Mapping[str, tuple[str, ...]]
# The labels of each scored page, by (name, page id).
Gold = Mapping[tuple[str, str], Labels]

_WHITE_SPACE = re.compile(r"\s+", re.ASCII)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class Claim(Protocol):
    """What the scorer needs of a `Fact` or an `Answer`."""

    @property
    def name(self) -> str: ...
    @property
    def page(self) -> str: ...
    @property
    def attribute(self) -> str: ...
    @property
    def value(self) -> str: ...


class Answer(NamedTuple):
    name: str
    page: str
    attribute: str
    value: str


class Measures(NamedTuple):
    precision: float
    recall: float
    f: float


@dataclass(frozen=True)
class Counts:
    """Measures are fractions of 1, and 0 where nothing was answered or expected."""

    matched: int = 0
    overgenerated: int = 0
    missed: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.matched + other.matched, self.overgenerated + other.overgenerated, self.missed + other.missed
        )

    @property
    def expected(self) -> int:
        return self.matched + self.missed

    @property
    def answered(self) -> int:
        return self.matched + self.overgenerated

    @property
    def precision(self) -> float:
        return self.matched / (self.answered or 1)

    @property
    def recall(self) -> float:
        return self.matched / (self.expected or 1)

    @property
    def f(self) -> float:
        return 2 * self.matched / (self.answered + self.expected or 1)


@dataclass(frozen=True)
class AttributeScores:
    """`cells` holds the counts of each (name, attribute); the three lists hold the values behind them."""

    cells: Mapping[tuple[str, str], Counts]
    matched: tuple[Answer, ...] = ()
    overgenerated: tuple[Answer, ...] = ()
    missed: tuple[Answer, ...] = ()

    @classmethod
    def of(
        cls,
        matched: Iterable[Answer],
        overgenerated: Iterable[Answer],
        missed: Iterable[Answer],
        scored: Iterable[tuple[str, str]],
    ) -> "AttributeScores":
        """`scored` lists every labelled (name, attribute), so that those with no value get a cell too."""
        outcomes = [tuple(sorted(answers)) for answers in (matched, overgenerated, missed)]
        tallies = [Counter((answer.name, answer.attribute) for answer in answers) for answers in outcomes]
        return cls({cell: Counts(*(tally[cell] for tally in tallies)) for cell in sorted(scored)}, *outcomes)

    @property
    def overall(self) -> Counts:
        return sum(self.cells.values(), Counts())

    @property
    def by_name(self) -> dict[str, Counts]:
        return self._totals(0)

    @property
    def by_attribute(self) -> dict[str, Counts]:
        return self._totals(1)

    @property
    def macro(self) -> Measures:
        """Precision, recall and F, each averaged over the names that have a value to find or an answer."""
        names = [counts for counts in self.by_name.values() if counts != Counts()] or [Counts()]
        return Measures(fmean(c.precision for c in names), fmean(c.recall for c in names), fmean(c.f for c in names))

    def only(self, *attributes: str) -> "AttributeScores":
        return AttributeScores(
            {cell: counts for cell, counts in self.cells.items() if cell[1] in attributes},
            *(
                tuple(answer for answer in answers if answer.attribute in attributes)
                for answers in (self.matched, self.overgenerated, self.missed)
            ),
        )

    def _totals(self, axis: int) -> dict[str, Counts]:
        totals: dict[str, Counts] = defaultdict(Counts)
        for cell, counts in self.cells.items():
            totals[cell[axis]] += counts
        return dict(sorted(totals.items()))


def comparison_key(value: str) -> str:
    """Two values match when their keys are equal. These are the organisers' steps, oddities included."""
    value = _WHITE_SPACE.sub(" ", value).strip(" ").removeprefix('"').removesuffix('"')
    return value.replace("the ", "", 1).replace("The ", "", 1).removesuffix(".").replace(",", "", 1).strip(" ")


def weps_spelling(value: str) -> str:
    """A value as WePS answer files spell it: on one line, with "?" for each character outside ASCII."""
    return _NOT_ASCII.sub("?", " ".join(value.split()))


def gold_of(pages: Iterable[Page]) -> dict[tuple[str, str], Labels]:
    return {(page.name, page.id): page.labels for page in pages if page.labels is not None}


def score_attributes(gold: Gold, claims: Iterable[Claim], spell: Callable[[str], str] = str) -> AttributeScores:
    """Score the claims on labelled pages and attributes; `spell` respells each claimed value first."""
    expected = {
        (name, page, attribute, comparison_key(value)): Answer(name, page, attribute, value)
        for (name, page), labels in gold.items()
        for attribute, values in labels.items()
        for value in values
    }
    answered = {
        (c.name, c.page, c.attribute, comparison_key(spell(c.value))): Answer(c.name, c.page, c.attribute, c.value)
        for c in claims
        if c.attribute in gold.get((c.name, c.page), ())
    }
    return AttributeScores.of(
        matched=(answer for key, answer in answered.items() if key in expected),
        overgenerated=(answer for key, answer in answered.items() if key not in expected),
        missed=(answer for key, answer in expected.items() if key not in answered),
        scored={(name, attribute) for (name, _), labels in gold.items() for attribute in labels},
    )
