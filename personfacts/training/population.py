"""Training the population step. It reads text alone, so no page is parsed for it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from nlp.errors import UnreadablePage
from personfacts.analysis import layout_of
from personfacts.inputs.pdf import as_text
from personfacts.model import Page
from personfacts.population.graph import SURE, build_graph
from personfacts.population.rows import Row, load_categories, read_clues, row_of
from personfacts.search.keywords import KeywordCounts
from personfacts.settings import Settings
from personfacts.training.fitting import LEARNERS, Fitter, Priors
from personfacts.training.labels import UNLABELLED
from personfacts.weights import Weights

# The templates here have few constants, each seen often, so they need far less restraint than those over words.
PRIORS = Priors(template_l1=0.3, template_l2=1.0)
# With fewer people for a value, its most telling word is a matter of chance.
_LEAST_FOR_QUERY = 50


def person_key(row: Row) -> str:
    """Namesakes share nothing that is learned, so here it is people, not names, that are kept apart."""
    return f"{row.name}#{row.person}"


class PopulationTraining:
    """The people of some pages, grounded once for every fit. A page with no `person` is a person of its own."""

    def __init__(self, pages: Iterable[Page], settings: Settings) -> None:
        self.categories = load_categories(settings)
        people = defaultdict(list)
        for page in pages:
            people[page.name, page.person or page.id].append(page)
        grouped = [people[person] for person in sorted(people)]
        self._texts = [list(_texts_of(own)) for own in grouped]
        self.rows = [
            row_of(*person, read_clues(texts, self.categories))
            for person, texts in zip(sorted(people), self._texts, strict=True)
        ]
        self.keys = [person_key(row) for row in self.rows]
        self.gold = [self._gold_of(own) for own in grouped]
        self.graph = graph = build_graph(self.rows, self.categories)
        atoms = zip(graph.person.tolist(), graph.attribute, graph.value, strict=True)
        labels = [
            self.gold[person][attribute] == value if attribute in self.gold[person] else UNLABELLED
            for person, attribute, value in atoms
        ]
        owners = [self.keys[person] for person in graph.person]
        self.fitter = Fitter(self.categories.step, graph.grounding, np.array(labels, np.int8), owners)

    @property
    def labelled(self) -> list[str]:
        return [key for key, gold in zip(self.keys, self.gold, strict=True) if gold]

    def fit(self, keys: Collection[str], learner: str = LEARNERS[0]) -> Weights:
        return replace(self.fitter.fit(keys, priors=PRIORS, learner=learner), threshold=SURE)

    def fit_all(self, learner: str = LEARNERS[0]) -> Weights:
        """From everybody with a label. The rules of an attribute that nobody is labelled for keep their weights."""
        stored, weights = self.categories.step.weights, self.fit(self.labelled, learner=learner)
        grounding = self.graph.grounding
        seen = grounding.network.restrict(self.fitter.labels != UNLABELLED).factor_slot
        taught = {grounding.slots[slot][0] for slot in np.unique(seen)}
        kept = {slot: value for slot, value in stored.values.items() if slot[0] not in taught}
        names = weights.names | stored.names if kept else weights.names
        return replace(weights, values={**weights.values, **kept}, names=names)

    def fit_further(self, learner: str = LEARNERS[0]) -> Weights:
        """From the stored weights, which move only as far as these people's labels ask."""
        return self.fitter.fit(self.labelled, priors=PRIORS, learner=learner, base=self.categories.step.weights)

    def keyword_counts(self, attribute: str, people: Iterable[int]) -> KeywordCounts:
        """The words in the pages of these people, by their label."""
        return KeywordCounts(
            (self.gold[person][attribute], page.name, text)
            for person in people
            if attribute in self.gold[person]
            for page, text in self._texts[person]
        )

    def query_words(self) -> dict[str, list[str]]:
        """The most telling word of each value, for the attributes whose every value has enough labelled people."""
        words = {}
        for attribute, values in self.categories.values.items():
            sizes = Counter(gold.get(attribute) for gold in self.gold)
            if all(sizes[value] >= _LEAST_FOR_QUERY for value in values):
                ranked = self.keyword_counts(attribute, range(len(self.rows))).ranked()
                words[attribute] = list(dict.fromkeys(word for value in values for word in ranked[value][:1]))
        return words

    def _gold_of(self, pages: Iterable[Page]) -> dict[str, str]:
        """Where a person's pages agree on one of an attribute's values."""
        said: defaultdict[str, set[str]] = defaultdict(set)
        for page in pages:
            for attribute, values in (page.labels or {}).items():
                said[attribute].update(value.strip().casefold() for value in values)
        return {
            attribute: value
            for attribute, values in self.categories.values.items()
            for value in values
            if said[attribute] == {value.casefold()}
        }


def _texts_of(pages: Iterable[Page]) -> Iterator[tuple[Page, str]]:
    """The readable pages, each with its cleaned text."""
    for page in map(as_text, pages):
        if isinstance(page, Page):
            try:
                yield page, layout_of(page).text
            except UnreadablePage:
                continue
