"""The pages that a command is pointed at: those of any source, or of the `--out` folder of an earlier run."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from personfacts.analysis import Analysed, analyse, recall
from personfacts.authoring.losses import places_of
from personfacts.corpora import is_corpus, open_corpus
from personfacts.errors import UserError
from personfacts.evaluation.measure import Measure
from personfacts.inputs.sources import read_sources
from personfacts.inputs.suppression import Suppression
from personfacts.model import CleanPage, Fact, InputPage, Page, Profile, Skipped
from personfacts.naming import key_of
from personfacts.outputs.records import read_records
from personfacts.outputs.run import Run, read_run
from personfacts.pipeline import Progress, analyse_all, name_of
from personfacts.settings import Settings
from personfacts.workers import Workers

Notify = Callable[[str], object]


def is_run(source: str | Path) -> bool:
    return not is_corpus(str(source)) and Path(source, "facts.jsonl").is_file()


def open_material(source: str, data: Path | None, name: str | None, notify: Notify, progress: Progress) -> "Material":
    return (RunMaterial if is_run(source) else Material)(source, data, name, notify, progress)


class Material:
    """`name` picks one name's pages, and is given to pages that have none."""

    def __init__(
        self,
        source: str,
        data: Path | None,
        name: str | None,
        notify: Notify = lambda _: None,
        progress: Progress = lambda *_: None,
    ) -> None:
        self.source, self.data, self.name, self.notify, self.progress = source, data, name, notify, progress

    @property
    def defaults(self) -> dict[str, Any]:
        """The settings that apply unless the user gives others."""
        return {}

    @cached_property
    def measure(self) -> Measure:
        return Measure(open_corpus(self.source, self.data) if is_corpus(self.source) else None)

    @cached_property
    def items(self) -> Sequence[Page | Skipped]:
        corpus = self.measure.corpus
        if corpus and self.name in corpus.names:
            return list(corpus.pages(self.name))
        return list(read_sources(self.source, self.name, self.data))

    @cached_property
    def pages(self) -> list[Page]:
        return [item for item in self.items if isinstance(item, Page)]

    def analysed(self, settings: Settings, name: str | None = None) -> list[Analysed | Skipped]:
        """Of one name or of all, by name and id."""
        items = [item for item in self.items if name is None or item.name in (name, "")]
        if name and all(item.name for item in items):
            # One name's pages are mostly in the cache, and starting a process would take longer than reading them.
            with suppress(Exception):
                return sorted(analyse(items, settings), key=_in_order)
        with Workers(settings.jobs) as workers:
            results = analyse_all(items, settings, workers, self.progress)
            return [result for result in results if name in (None, name_of(result))]

    def names_with(self, value: str, page: str | None, settings: Settings) -> Iterator[str]:
        """The names whose pages may have the value, the likelier first, with repeats."""
        pages = [own for own in self.pages if page in (None, own.id)]
        if not all(own.name for own in pages):
            yield from (name_of(result) for result in self.analysed(settings) if isinstance(result, Analysed))
            return
        yield from (own.name for own in pages if any(_is_among(value, known) for known in (own.labels or {}).values()))
        word = max(re.findall(r"[A-Za-z0-9]+", value), key=len, default="").lower()
        yield from (own.name for own in pages if word in _searchable(own))

    def recorded(self, value: str) -> list[Fact]:
        """The facts with this value that were written to a folder."""
        return []

    def unstated(self, value: str) -> list[Fact]:
        return []


class RunMaterial(Material):
    """Its pages come from the cache, or failing that from the run's own sources if those are still on this machine."""

    @cached_property
    def run(self) -> Run:
        return read_run(self.source)

    @property
    def defaults(self) -> dict[str, Any]:
        run = self.run
        return {"rules": run.rules and Path(run.rules), "model": run.model, "threshold": run.threshold}

    @cached_property
    def measure(self) -> Measure:
        corpus = next(filter(is_corpus, self.run.sources), None)
        return Measure(open_corpus(corpus, self.data or self.run.data) if corpus else None)

    @cached_property
    def _inputs(self) -> list[InputPage]:
        return [page for page in read_records(self.source, InputPage) if self._is_wanted(page.name)]

    @cached_property
    def items(self) -> Sequence[Page | Skipped]:
        skipped = [page for page in read_records(self.source, Skipped) if self._is_wanted(page.name)]
        if not self._inputs and not skipped:
            raise UserError(f"{self.source} has no pages" + (f" under the name {self.name!r}." if self.name else "."))
        return [*(page.as_page() for page in self._inputs), *skipped]

    def analysed(self, settings: Settings, name: str | None = None) -> list[Analysed | Skipped]:
        """What the run left out stays out: the cache has the pages whole."""
        if self.run.attributes is not None:
            raise UserError(
                f"{self.source} was limited with --attributes, and an explanation would show the rest of its pages. "
                "Give the pages' own source in place of the folder."
            )
        inputs = [page for page in self._inputs if name in (None, page.name)]
        found = recall([(page.as_page(), page.reading) for page in inputs], settings)
        results = list[Analysed | Skipped](filter(None, found)) if all(found) else self._read_again(inputs, settings)
        if self.run.suppress:
            suppression = Suppression.read(self.run.suppress)
            results = [
                Skipped(own.page.name, own.page.id, "it names a suppressed person, so it is not shown")
                if isinstance(own, Analysed) and suppression.mask(own.text) != own.text
                else own
                for own in results
            ]
        skipped = [item for item in self.items if isinstance(item, Skipped) and name in (None, item.name)]
        return sorted([*results, *skipped], key=_in_order)

    def _read_again(self, inputs: Sequence[InputPage], settings: Settings) -> list[Analysed | Skipped]:
        sources = self.run.sources
        if not all(is_corpus(source) or Path(source).exists() for source in sources):
            raise UserError(
                f"The pages of {self.source} are not in the cache, and its sources are not files on this machine. "
                "Run `extract` again without --no-cache, or give the source in place of the folder."
            )
        self.notify(f"The pages of {self.source} are not in the cache, so its sources are read again.")
        names: dict[str, list[str]] = {}
        for page in inputs:
            names.setdefault(page.page, []).append(page.name)
        given = read_sources(sources, self.run.name, self.data or self.run.data)
        pages = (page for page in given if isinstance(page, Page))
        items = [replace(p, name=name) for p in pages for name in names.get(p.id, ()) if p.name in (name, "")]
        with Workers(settings.jobs) as workers:
            return list(analyse_all(items, settings, workers, self.progress))

    def names_with(self, value: str, page: str | None, settings: Settings) -> Iterator[str]:
        pages = [own for own in self.pages if page in (None, own.id)]
        yield from (fact.name for fact in self.recorded(value) if page in (None, fact.page))
        yield from (own.name for own in pages if any(_is_among(value, known) for known in (own.labels or {}).values()))
        for clean in read_records(self.source, CleanPage):
            if self._is_wanted(clean.name) and page in (None, clean.page) and places_of(value, clean.text, re.I):
                yield clean.name

    @cached_property
    def facts(self) -> list[Fact]:
        return [fact for fact in read_records(self.source, Fact) if self._is_wanted(fact.name)]

    def recorded(self, value: str) -> list[Fact]:
        return [fact for fact in self.facts if is_same(value, fact.value)]

    def unstated(self, value: str) -> list[Fact]:
        """Profile values that no page states, as a fact for each page that they rest on."""
        return [
            Fact(profile.name, page, attribute, v.value, v.value, v.probability, v.kind, None, None, v.rules)
            for profile in read_records(self.source, Profile)
            if self._is_wanted(profile.name)
            for attribute, values in profile.attributes.items()
            for v in values
            if v.kind != "stated" and is_same(value, v.value)
            for page in v.pages or profile.pages
        ]

    def _is_wanted(self, name: str) -> bool:
        return not self.name or is_same(name, self.name)


def is_same(typed: str, value: str) -> bool:
    """What a user types need not have a value's letter case or spacing."""
    return typed.casefold().split() == value.casefold().split()


def _in_order(item: Analysed | Skipped) -> tuple[str, int, str]:
    """The pipeline's order, by which it cuts a name's many pages into groups."""
    name, page = key_of(item)
    return name, len(page), page


def _is_among(typed: str, values: Sequence[str]) -> bool:
    return any(is_same(typed, value) for value in values)


def _searchable(page: Page) -> str:
    content = page.content.decode("latin-1") if isinstance(page.content, bytes) else page.content
    return (content or f"{page.title} {page.snippet}").lower()
