"""From pages to the one small row that the population step keeps of each person."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import mln
from nlp.evidence.keywords import KeywordFinder, Use
from nlp.lexicon import Lexicon
from nlp.names import PersonName, fold
from personfacts.gazetteers import load_gazetteers
from personfacts.model import Page
from personfacts.rulebook import Step, load_rulebook
from personfacts.settings import Settings

GENDER = "gender"
_TOP = 3
_GIVEN_LISTS = ("male-name", "female-name")
_LOOK_ALIKES = ("city", "region", "country", "month", "occupation", "award", "institution")
# The ties that show a page is about the person, best first.
_TIES = ("title", "tied", "loose", "ahead", "unnamed")


class Clues(NamedTuple):
    """The keywords of one page."""

    name: str
    page: str
    uses: Mapping[Use, int]


class Row(NamedTuple):
    """One person. `best_pages` has, for each attribute and value, the page that shows it best."""

    name: str
    person: str
    uses: Mapping[Use, int]
    best_pages: Mapping[tuple[str, str], str]


@dataclass(frozen=True)
class Categories:
    """The categorical attributes that a run infers, with their `values`. `keywords` holds (attribute, value, word)."""

    step: Step
    lexicon: Lexicon
    values: Mapping[str, Sequence[str]]
    keywords: Sequence[tuple[str, str, str]]
    finder: KeywordFinder


def load_categories(settings: Settings) -> Categories:
    step = load_rulebook(settings.rules).steps["population"]
    return _categories(_Same(step), load_gazetteers(settings.gazetteers).lexicon, settings.gender)


def read_clues(pages: Iterable[tuple[Page, str]], categories: Categories | Settings) -> list[Clues]:
    """The clues of each page, given with its cleaned text."""
    finder = (load_categories(categories) if isinstance(categories, Settings) else categories).finder
    return [
        Clues(page.name, page.id, finder.uses(text, parsed_name(page.name), page.affiliation, _is_snippet(page, text)))
        for page, text in pages
    ]


def row_of(name: str, person: str, clues: Iterable[Clues]) -> Row:
    """`clues` are those of the person's pages. Their ids give the order of the search results."""
    uses: Counter[Use] = Counter()
    best: dict[tuple[str, str], tuple[int, int, str]] = {}
    for rank, (_, page, own) in enumerate(sorted(clues, key=lambda clue: (len(clue.page), clue.page))):
        for use, count in own.items():
            uses[use] += count
            if use.setting == "anywhere" and rank < _TOP:
                uses[use._replace(setting="top-three")] += count
            tie = _TIES.index(use.setting) if use.setting in _TIES else len(_TIES)
            best[use[:2]] = min((tie, rank, page), best.get(use[:2], (tie, rank, page)))
    return Row(name, person, dict(uses), {value: page for value, (_, _, page) in best.items()})


def _is_snippet(page: Page, text: str) -> bool:
    """A page no longer has its content here, and a whole page may come with a snippet too."""
    return len(text) <= len(page.title) + len(page.snippet) + 1


parsed_name = lru_cache(maxsize=1024)(PersonName.parse)


@dataclass(frozen=True)
class _Same:
    """A cache key that stands for one loaded step."""

    step: Step

    def __hash__(self) -> int:
        return id(self.step)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.step is self.step


@lru_cache(maxsize=2)
def _categories(same: _Same, lexicon: Lexicon, gender: bool) -> Categories:
    step = same.step
    keywords: list[tuple[str, str, str]] = []
    honorifics: list[tuple[str, str, str]] = []
    if step.program.rules:
        with mln.Database(step.program, {}) as database:
            for rows, predicate in ((keywords, "Keyword"), (honorifics, "Honorific")):
                columns = (column.to_pylist() for column in database.table(predicate).columns)
                rows += (row for row in zip(*columns, strict=True) if gender or row[0] != GENDER)
    given_names = _entries(lexicon, _GIVEN_LISTS) - _entries(lexicon, _LOOK_ALIKES)
    values: dict[str, list[str]] = {}
    for attribute, value in sorted({row[:2] for row in (*keywords, *honorifics)}):
        values.setdefault(attribute, []).append(value)
    return Categories(step, lexicon, values, keywords, KeywordFinder(keywords, honorifics, given_names))


def _entries(lexicon: Lexicon, lists: Iterable[str]) -> frozenset[str]:
    return frozenset(fold(entry) for name in lists for entry in lexicon.lists.get(name, ()))
