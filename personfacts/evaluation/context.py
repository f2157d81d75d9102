"""What every maker of score tables is given. Costly parts are computed when first asked for, and then shared."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path

from personfacts.analysis import Analysed
from personfacts.corpora import Corpus, is_corpus, open_corpus
from personfacts.evaluation.held_out import CrossValidation, HeldOut
from personfacts.evaluation.measure import Measure, gold_for
from personfacts.inputs.sources import read_sources
from personfacts.model import Fact, Page, Skipped
from personfacts.pipeline import Progress, analyse_all, name_of, readable
from personfacts.rulebook import load_rulebook
from personfacts.scoring.attributes import AttributeScores, Gold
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
    _analysed: dict[str, list[Analysed | Skipped]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def corpus(self) -> Corpus | None:
        return open_corpus(self.source, self.data) if is_corpus(self.source) else None

    @cached_property
    def items(self) -> list[Page | Skipped]:
        return list(read_sources(self.source, data=self.data, notify=self.notify))

    @cached_property
    def gold(self) -> Gold:
        """The labels of the attributes that the first step extracts. Empty if the source has none."""
        # Where only links are labelled, other values are neither right nor wrong.
        by_link = self.corpus and self.corpus.links()
        pages = (item for item in self.items if isinstance(item, Page) and not by_link)
        return gold_for(load_rulebook(self.settings.rules).attributes, pages)

    @cached_property
    def analysed(self) -> list[Analysed | Skipped]:
        """By name and id."""
        return self.analysed_of({item.name for item in self.items})

    @cached_property
    def pages(self) -> list[Analysed]:
        return readable(self.analysed)

    @cached_property
    def validation(self) -> CrossValidation:
        pages = readable(self.analysed_of({name for name, _ in self.gold}))
        return CrossValidation(pages, self.settings, self.folds)

    @cached_property
    def held_out(self) -> HeldOut:
        return self.validation.run()

    @cached_property
    def measure(self) -> Measure:
        return Measure(self.corpus)

    def score(self, facts: Sequence[Fact]) -> AttributeScores:
        return self.measure.score(self.gold, facts)

    def analysed_of(self, names: Set[str]) -> list[Analysed | Skipped]:
        """The pages of just these names, by name and id. No page is analysed twice."""
        if new := [item for item in self.items if item.name in names and item.name not in self._analysed]:
            with Workers(self.settings.jobs) as workers:
                analysed = analyse_all(new, self.settings, workers, self.progress)
                self._analysed |= {name: list(own) for name, own in groupby(analysed, name_of)}
        return [item for name in sorted(names) for item in self._analysed.get(name, ())]
