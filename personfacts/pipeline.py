"""The whole way from pages to profiles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from personfacts.analysis import Analysed, analyse
from personfacts.attributes import infer_facts
from personfacts.gazetteers import load_gazetteers
from personfacts.grouping import in_groups, runs_of, sorted_by_name
from personfacts.model import CleanPage, Fact, Page, Profile, Skipped
from personfacts.people import infer_profiles
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.workers import Workers

# Told a stage's name, how much of it is done and how much there is.
Progress = Callable[[str, int, int], object]
Record = CleanPage | Fact | Profile | Skipped

_BYTES_PER_TASK = 500_000
_LEAST_BYTES = 2_000
_PAGES_PER_BATCH = 150
# A name with more pages is cut into groups of this size. It exceeds a batch, so two groups never share one.
_PAGES_PER_GROUP = 400


class _Stated(NamedTuple):
    """One name's pages, or one group of them, with their facts."""

    pages: Sequence[Analysed | Skipped]
    facts: Sequence[Fact]


def run(items: Iterable[Page | Skipped], settings: Settings, progress: Progress = lambda *_: None) -> Iterator[Record]:
    """Every output record, name by name."""
    load_rulebook(settings.rules).require_weights()
    with Workers(settings.jobs) as workers:
        analysed = analyse_all(items, settings, workers, progress)
        batches = in_groups(runs_of(analysed, name_of, _PAGES_PER_GROUP), len, _PAGES_PER_BATCH)
        stated = chain.from_iterable(workers.map(partial(_state_facts, settings=settings), batches))
        for _, groups in groupby(stated, lambda group: name_of(group.pages[0])):
            yield from _records_of_name(list(groups), settings)


def analyse_all(
    items: Iterable[Page | Skipped], settings: Settings, workers: Workers, progress: Progress = lambda *_: None
) -> Iterator[Analysed | Skipped]:
    """Each item's evidence, or the reason it has none, by name and id."""
    with sorted_by_name(items) as ordered:
        done = 0
        for results in workers.map(
            partial(analyse, settings=settings), in_groups(ordered.items, _size_of, _BYTES_PER_TASK)
        ):
            done += len(results)
            progress("Reading pages", done, ordered.total)
            yield from results


def name_of(item: Analysed | Skipped) -> str:
    return item.name if isinstance(item, Skipped) else item.page.name


def readable(items: Iterable[Analysed | Skipped]) -> list[Analysed]:
    return [item for item in items if isinstance(item, Analysed)]


def _size_of(item: Page | Skipped) -> int:
    return max(len(item.content or "") if isinstance(item, Page) else 0, _LEAST_BYTES)


def _state_facts(groups: Sequence[Sequence[Analysed | Skipped]], settings: Settings) -> list[_Stated]:
    step = load_rulebook(settings.rules).steps["attributes"]
    threshold = step.weights.threshold if settings.threshold is None else settings.threshold
    facts = infer_facts(readable(chain(*groups)), step, load_gazetteers(settings.gazetteers).seeds, threshold)
    facts.sort(key=lambda fact: (fact.name, len(fact.page), fact.page, fact.attribute, -fact.probability, fact.value))
    by_name = {name: list(own) for name, own in groupby(facts, lambda fact: fact.name)}
    return [_Stated(group, by_name.get(name_of(group[0]), ())) for group in groups]


def _records_of_name(groups: Sequence[_Stated], settings: Settings) -> Iterator[Record]:
    items = [item for group in groups for item in group.pages]
    facts = [fact for group in groups for fact in group.facts]
    for item in items:
        yield item if isinstance(item, Skipped) else CleanPage(item.page.name, item.page.id, item.page.url, item.text)
    yield from facts
    yield from infer_profiles(readable(items), facts, load_rulebook(settings.rules).steps["people"])
