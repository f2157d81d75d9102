"""What every maker of score tables is given. Costly parts are computed when first asked for, and then shared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from personfacts.analysis import Analysed
from personfacts.corpora import Corpus, is_corpus, open_corpus
from personfacts.evaluation.held_out import CrossValidation, HeldOut
from personfacts.inputs.sources import read_sources
from personfacts.model import Fact, Page, Skipped
from personfacts.outputs.weps import counts_in_weps
from personfacts.pipeline import Progress, analyse_all, readable
from personfacts.rulebook import load_rulebook
from personfacts.scoring.attributes import AttributeScores, Gold, gold_of, score_attributes
from personfacts.settings import Settings
from personfacts.workers import Workers


@dataclass
class Evaluation:
    """`answers` holds another system's files, to be scored instead of ours. `ablation` asks for the costly tables."""

    source: str
    data: Path | None
    settings: Settings
    folds: int | None = None
    answers: Path | None = None
    ablation: bool = False
    progress: Progress = lambda *_: None
    notify: Callable[[str], object] = lambda _: None

    @cached_property
    def corpus(self) -> Corpus | None:
        return open_corpus(self.source, self.data) if is_corpus(self.source) else None

    @cached_property
    def items(self) -> list[Page | Skipped]:
        return list(read_sources(self.source, data=self.data, notify=self.notify))

    @cached_property
    def gold(self) -> Gold:
        """The labels of the attributes that the first step extracts. Empty if the source has none."""
        attributes = set(load_rulebook(self.settings.rules).attributes)
        labelled = gold_of(item for item in self.items if isinstance(item, Page))
        own = {
            page: {a: values for a, values in labels.items() if a in attributes} for page, labels in labelled.items()
        }
        return {page: labels for page, labels in own.items() if labels}

    @cached_property
    def analysed(self) -> list[Analysed | Skipped]:
        """By name and id."""
        with Workers(self.settings.jobs) as workers:
            return list(analyse_all(self.items, self.settings, workers, self.progress))

    @cached_property
    def pages(self) -> list[Analysed]:
        return readable(self.analysed)

    @cached_property
    def validation(self) -> CrossValidation:
        return CrossValidation(self.pages, self.settings, self.folds)

    @cached_property
    def held_out(self) -> HeldOut:
        return self.validation.run()

    def score(self, facts: Sequence[Fact]) -> AttributeScores:
        """The attribute measure, as this source's organisers apply it."""
        return score_facts(self.gold, facts, self.corpus)


def score_facts(gold: Gold, facts: Sequence[Fact], corpus: Corpus | None) -> AttributeScores:
    counted = filter(counts_in_weps if corpus and corpus.answers else lambda fact: fact.kind != "outside", facts)
    return score_attributes(gold, counted, corpus.spell if corpus else str)
