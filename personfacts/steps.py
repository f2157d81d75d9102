"""What a worker does with a batch: the attribute step on groups of pages, and the people step on whole names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import mln
from personfacts.analysis import Analysed
from personfacts.attributes import WITHDRAWN, infer_facts
from personfacts.cache import Cache, digest, folder_digest
from personfacts.gazetteers import load_gazetteers
from personfacts.model import CleanPage, Fact, InputPage, Skipped
from personfacts.people import People, PeopleOptions, Sketch, find_people, sketch_pages
from personfacts.population import Clues, read_clues
from personfacts.rulebook import load_rulebook
from personfacts.screening import Screen
from personfacts.settings import Settings

Group = Sequence[Analysed | Skipped]


class Digest(NamedTuple):
    """All that the later steps need of one page."""

    sketch: Sketch
    clues: Clues


class Stated(NamedTuple):
    records: list[CleanPage | InputPage | Skipped | Fact | Analysed]
    digests: list[Digest]
    withdrawn: list[Fact]


def readable(items: Iterable[Analysed | Skipped]) -> list[Analysed]:
    return [item for item in items if isinstance(item, Analysed)]


def state_facts(groups: Sequence[Group], settings: Settings) -> Stated:
    """Each group holds one name's pages, or a part of them; no two are of one name."""
    facts = facts_of_groups([pages for group in groups if (pages := readable(group))], settings)
    return with_facts([item for group in groups for item in group], facts, settings)


def with_facts(items: Group, facts: Iterable[Fact], settings: Settings) -> Stated:
    by_page: defaultdict[tuple[str, str], list[Fact]] = defaultdict(list)
    screen, stated, kept = Screen(settings), Stated([], [], []), []
    for fact in sorted(facts, key=lambda fact: (fact.attribute, -fact.probability, fact.value)):
        (stated.withdrawn if fact.rules == WITHDRAWN else by_page[fact.name, fact.page]).append(fact)
    for item in items:
        if isinstance(item, Skipped):
            stated.records.append(item)
            continue
        page = item.page
        clean, own = screen.redacted(CleanPage(page.name, page.id, page.url, item.text), by_page[page.name, page.id])
        kept += own
        # Evidence holds a page word by word, so that of a page with a masked name cannot be given out.
        if settings.evidence and clean.text == item.text:
            stated.records.append(item)
        clean, own = screen.limited(clean, own)
        stated.records.extend([clean, screen.described(page, item.reading), *own])
    pages = readable(items)
    clues = read_clues([(analysed.page, analysed.text) for analysed in pages], settings)
    stated.digests.extend(map(Digest, sketch_pages(pages, kept), clues))
    return stated


def name_people(names: Sequence[Sequence[Digest]], settings: Settings) -> list[tuple[People, list[Clues]]]:
    corrections = settings.corrections
    options = PeopleOptions(
        method=settings.method,
        kb=settings.kb,
        pairs=[pair for pages in names for pair in corrections.pairs_of(pages[0].clues.name)] if corrections else (),
        gazetteers=settings.gazetteers,
    )
    sketches = [page.sketch for pages in names for page in pages]
    found = find_people(sketches, load_rulebook(settings.rules).steps["people"], options)
    return [(people, [page.clues for page in pages]) for people, pages in zip(found, names, strict=True)]


def facts_of_groups(groups: Sequence[Sequence[Analysed]], settings: Settings) -> list[Fact]:
    """Each group's facts are cached, which is how a stopped run goes on, unless some are not to be stored."""
    step, seeds = load_rulebook(settings.rules).steps["attributes"], load_gazetteers(settings.gazetteers).seeds
    threshold = step.weights.threshold if settings.threshold is None else settings.threshold
    stored = Cache(settings.cache if settings.attributes is None else None, "facts")
    version = digest(_code_version(), _program_version(step.program), repr((step.weights.values, seeds, threshold)))
    facts: list[Fact] = []
    missing: dict[str, Sequence[Analysed]] = {}
    for pages in groups:
        corrected = settings.corrections.facts_of(pages[0].page.name) if settings.corrections else []
        key = digest(version, repr(corrected), *(part for page in pages for part in (page.reading, page.packed)))
        if (known := stored.get(key)) is None:
            missing[key] = pages
        facts += known or ()
    if missing:
        pages = [page for group in missing.values() for page in group]
        inferred = infer_facts(pages, step, seeds, threshold, settings.corrections)
        by_name = _by_name(inferred)
        for key, group in missing.items():
            stored.put(key, by_name[group[0].page.name])
        facts += inferred
    return facts


def _by_name(facts: Iterable[Fact]) -> Mapping[str, list[Fact]]:
    by_name = defaultdict(list)
    for fact in facts:
        by_name[fact.name].append(fact)
    return by_name


def _program_version(program: "mln.Program") -> str:
    """Of the text as it was loaded, with whatever it includes from other folders."""
    rules = (f"{rule.name} {rule.weight} {rule.once} {rule.statement.code}" for rule in program.rules)
    return digest(*(statement.code for statement in program.statements), *rules)


@cache
def _code_version() -> str:
    return "".join(folder_digest(Path(file).parent, "*.py") for file in (mln.__file__, __file__))
