"""The whole way from pages to profiles."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from itertools import chain, groupby

from personfacts.analysis import Analysed, analyse
from personfacts.cluster import Cluster
from personfacts.grouping import Spool, in_groups, runs_of, sorted_by_name
from personfacts.model import Fact, Page, Record, Skipped
from personfacts.naming import key_of, listed_only, mentioned_somewhere, without_clashes
from personfacts.population import Population
from personfacts.population.rows import load_categories
from personfacts.screening import Screen, Withdrawn
from personfacts.settings import Settings
from personfacts.steps import Digest, Stated, name_people, readable, state_facts, with_facts
from personfacts.validation import check_settings
from personfacts.workers import Workers

__all__ = ["PAGES_PER_GROUP", "Progress", "analyse_all", "name_of", "readable", "records_from", "run"]

# Told a stage's name, how much of it is done and how much there is.
Progress = Callable[[str, int, int], object]

_BYTES_PER_TASK = 500_000
_LEAST_BYTES = 2_000
# Grounding has a fixed cost of about a second, so a batch holds as much as memory comfortably allows.
_EVIDENCE_BYTES_PER_BATCH = 14_000_000
_PAGES_PER_BATCH = 500
# A name with more pages is cut into groups of this size.
PAGES_PER_GROUP = 400
# Slow to import. In a small run this process does the later steps itself.
_NEEDED_LATER = ("personfacts.people.step", "personfacts.report.document", "mln.grounding.database", "llvmlite.binding")


def run(
    items: Iterable[Page | Skipped],
    settings: Settings,
    progress: Progress = lambda *_: None,
    withdrawn: Withdrawn = lambda *_: None,
) -> Generator[Record | Analysed, None, None]:
    """Every output record: pages with their facts, then merges, then profiles, each in order of name."""
    check_settings(settings)
    chores: list[Callable[[], object]] = [partial(import_module, name) for name in _NEEDED_LATER]
    chores.append(partial(load_categories, settings))
    with Workers(settings.jobs, Cluster(settings) if settings.scheduler else None, chores) as workers:
        analysed = mentioned_somewhere(analyse_all(items, settings, workers, progress))
        batches = in_groups(runs_of(analysed, name_of, PAGES_PER_GROUP), _share_of_batch, 1)
        stated = workers.map(partial(state_facts, settings=settings), batches)
        yield from _with_people(stated, settings, workers, progress, withdrawn)


def records_from(
    analysed: Sequence[Analysed | Skipped], facts: Iterable[Fact], settings: Settings
) -> Iterator[Record | Analysed]:
    """The same from facts that are already known. The pages are in order of name."""
    with Workers(settings.jobs) as workers:
        yield from _with_people([with_facts(analysed, facts, settings)], settings, workers, lambda *_: None)


def _with_people(
    stated: Iterable[Stated],
    settings: Settings,
    workers: Workers,
    progress: Progress,
    withdrawn: Withdrawn = lambda *_: None,
) -> Iterator[Record | Analysed]:
    screen = Screen(settings, withdrawn)
    with Spool[Digest]() as digests, ExitStack() as stack:
        for batch in stated:
            yield from batch.records
            digests.extend(batch.digests)
            for fact in batch.withdrawn:
                withdrawn(fact.name, fact.page, fact.attribute, fact.value)
        population = stack.enter_context(Population(settings))
        names = (list(pages) for _, pages in groupby(digests, lambda page: page.clues.name))
        found = workers.map(partial(name_people, settings=settings), in_groups(names, len, _PAGES_PER_BATCH))
        done = 0
        for people, clues in chain.from_iterable(found):
            yield from filter(screen.allows, people.facts)
            yield from map(screen.merge, people.merges)
            population.add(people.profiles, clues)
            progress("Telling people apart", done := done + len(clues), digests.total)
        yield from screen.people(population.finish())


def analyse_all(
    items: Iterable[Page | Skipped], settings: Settings, workers: Workers, progress: Progress = lambda *_: None
) -> Iterator[Analysed | Skipped]:
    """Each item's evidence, or the reason it has none, by name and id."""
    screen = Screen(settings)

    def analysed(ordered: Iterable[Page | Skipped], total: int) -> Iterator[Analysed | Skipped]:
        groups, done = in_groups(ordered, _size_of, _BYTES_PER_TASK), 0
        task = partial(analyse, settings=settings)
        for size, results in workers.map_guarded(task, groups, _lost, settings.page_seconds):
            progress("Reading pages", done := done + size, total)
            yield from results

    with sorted_by_name(filter(screen.admits, listed_only(items, settings.names)), key_of) as pages:
        if not pages.has_unnamed:
            yield from analysed(pages.items, pages.total)
            return
        # Pages that came without a name have only now been given one.
        named = (item for item in analysed(pages.items, pages.total) if not screen.suppresses(name_of(item)))
        with sorted_by_name(named, key_of) as by_name:
            yield from without_clashes(by_name.items)


def name_of(item: Analysed | Skipped) -> str:
    return key_of(item)[0]


def _share_of_batch(group: Sequence[Analysed | Skipped]) -> float:
    """A full group closes its batch, so two groups of one name never share one."""
    size = sum(len(page.packed) + len(page.text) for page in readable(group)) + _LEAST_BYTES * len(group)
    return 1 if len(group) == PAGES_PER_GROUP else size / _EVIDENCE_BYTES_PER_BATCH


def _size_of(item: Page | Skipped) -> int:
    return max(len(item.content or "") if isinstance(item, Page) else 0, _LEAST_BYTES)


def _lost(item: Page | Skipped, reason: str) -> list[Analysed | Skipped]:
    logging.getLogger("personfacts").warning("A page is left out: its analysis %s.", reason)
    return [Skipped(*key_of(item), f"its analysis {reason}")]
