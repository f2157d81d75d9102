"""Which labels and which facts count when the attribute step is scored on a source."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from personfacts.corpora import Corpus
from personfacts.model import Fact, Page
from personfacts.outputs.weps import counts_in_weps
from personfacts.scoring.attributes import AttributeScores, Gold, gold_of, score_attributes


class Measure(NamedTuple):
    """The attribute measure, as the corpus's organisers apply it."""

    corpus: Corpus | None

    def counts(self, fact: Fact) -> bool:
        return counts_in_weps(fact) if self.corpus and self.corpus.answers else fact.kind != "outside"

    def spell(self, value: str) -> str:
        return self.corpus.spell(value) if self.corpus else value

    def score(self, gold: Gold, facts: Iterable[Fact]) -> AttributeScores:
        return score_attributes(gold, (fact for fact in facts if self.counts(fact)), self.spell)


def gold_for(attributes: Collection[str], pages: Iterable[Page]) -> Gold:
    """The labels of these attributes alone."""
    own = {page: {a: labels[a] for a in labels if a in attributes} for page, labels in gold_of(pages).items()}
    return {page: labels for page, labels in own.items() if labels}
