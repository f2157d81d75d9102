"""Holds every profile back until all are known, and then adds the categorical attributes."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

from personfacts.model import Fact, Profile, ProfileValue
from personfacts.population.rows import Clues, Row, load_categories, row_of
from personfacts.settings import Settings


class Population:
    """Profiles wait in a temporary file, so memory holds just one small row for each person."""

    def __init__(self, settings: Settings) -> None:
        self._threshold = settings.threshold
        self._categories = load_categories(settings)
        self._rows: list[Row] = []

    def __enter__(self) -> Self:
        self._spool = tempfile.TemporaryFile()
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def add(self, profiles: Iterable[Profile], clues: Iterable[Clues]) -> None:
        """The profiles of one name, and the clues of its pages."""
        by_page = {clue.page: clue for clue in clues}
        for profile in profiles:
            own = (by_page[page] for page in profile.pages if page in by_page)
            self._rows.append(row_of(profile.name, profile.person, own))
            pickle.dump(profile, self._spool)

    def finish(self) -> Iterator[Fact | Profile]:
        """Each profile, in the order they were added, after the facts inferred for it."""
        facts = self._infer()
        self._spool.seek(0)
        for number in range(len(self._rows)):
            own = facts.get(number, ())
            yield from own
            yield _with_facts(pickle.load(self._spool), own)

    def _infer(self) -> dict[int, list[Fact]]:
        facts = defaultdict(list)
        if any(row.uses for row in self._rows):
            from personfacts.population.graph import infer_categories

            for number, fact in infer_categories(self._rows, self._categories, self._threshold):
                facts[number].append(fact)
        return facts


def _with_facts(profile: Profile, facts: Sequence[Fact]) -> Profile:
    added = {
        fact.attribute: (ProfileValue(fact.value, fact.probability, (fact.page,), kind=fact.kind, rules=fact.rules),)
        for fact in facts
    }
    return replace(profile, attributes={**profile.attributes, **added}) if added else profile
