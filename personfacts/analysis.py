"""Pages to evidence, through two caches: parses by content, and evidence by content, name and gazetteers."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import nlp
from nlp.errors import UnreadablePage
from nlp.evidence import annotate, observe
from nlp.evidence.addresses import observe_addresses
from nlp.language import is_foreign
from nlp.layout import Layout, read_layout, read_snippet
from nlp.layout.excerpts import Excerpts
from nlp.models import load_parser
from nlp.names import PersonName
from nlp.reading.meanings import with_senses
from nlp.reading.parsing import Parse, parse_passages
from nlp.reading.selection import Passage, select_passages
from nlp.subjects import NameIndex, subject_of
from personfacts.cache import Cache, digest, source_digest
from personfacts.gazetteers import load_gazetteers
from personfacts.inputs.pdf import as_text
from personfacts.isolation import restart_time_limit
from personfacts.locations import cache_folder
from personfacts.model import Page, Skipped
from personfacts.settings import Settings

_NLP = Path(nlp.__file__).parent
_SNIPPET = "-snippet"
_DIRECTORY_NAMES, _DIRECTORY_LENGTH = 20, 20_000
NOT_MENTIONED = "does not mention the name"
_NOBODY_LISTED = "names nobody on the list"
_NO_SUBJECT = "no one person stands out as its subject: give --name or --names"


@dataclass(frozen=True)
class Analysed:
    """A page, without its content, and its evidence. Its token and mention ids are all below `places`."""

    page: Page
    text: str
    places: int
    # Packed, as it passes between processes several times before it is used.
    packed: bytes
    passages: tuple[Passage, ...] = ()
    # The key under which the cache has the page's layout and parses.
    reading: str = ""

    @property
    def tables(self) -> Mapping[str, tuple[tuple[Any, ...], ...]]:
        """For each predicate, a tuple of columns."""
        return pickle.loads(self.packed)


@dataclass
class _Reading:
    """What is known of one content, for whichever names it has been read."""

    layout: Layout
    parses: dict[Passage, Parse] = field(default_factory=dict)


class _Wanted(NamedTuple):
    """Evidence that is not in the cache, and what must be parsed for it."""

    page: Page
    reading: str
    passages: tuple[Passage, ...]


def page_constant(page: Page) -> str:
    """What rules call the page. Ids are unique only within a name."""
    return f"{page.name}/{page.id}"


def person_constant(page: Page) -> str:
    """What rules call the page's target: the name, or the one bearer of it that the input says the page is about."""
    return page.name if page.person is None else f"{page.name}#{page.person}"


def analyse(pages: Sequence[Page | Skipped], settings: Settings) -> list[Analysed | Skipped]:
    """One result for each page, in order; a page with no name has one for each listed person that it mentions.

    The pages are parsed together, so text that they repeat is parsed once, whatever the number of names.
    """
    batch = _Batch(settings)
    plans = [batch.plan(page) for page in pages]
    batch.parse(step for plan in plans for step in plan)
    results: list[Analysed | Skipped] = []
    for page, plan in zip(pages, plans, strict=True):
        own = [batch.finish(step) for step in plan]
        if isinstance(page, Page) and (page.name_is_assumed or (settings.names and not page.name)):
            own = [result for result in own if isinstance(result, Skipped) or "Target" in result.tables]
            own = own or [Skipped(page.name, page.id, NOT_MENTIONED if page.name else _NOBODY_LISTED)]
        results += own
    return results


def recall(pages: Sequence[tuple[Page, str]], settings: Settings) -> list[Analysed | None]:
    """Pages that have lost their content, each with its `reading`, analysed from the cache. None where it lacks one."""
    batch = _Batch(settings)
    steps = [batch.cached(page, key) or batch.wanted(page, key) for page, key in pages]
    batch.parse(steps)
    return [batch.observe(step) if isinstance(step, _Wanted) else step for step in steps]


class _Batch:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lexicon = load_gazetteers(settings.gazetteers).lexicon
        self._evidence, self._parses = Cache(settings.cache, "evidence"), Cache(settings.cache, "parses")
        self._readings: dict[str, _Reading] = {}

    def plan(self, item: Page | Skipped) -> list[Analysed | Skipped | _Wanted]:
        page = as_text(item) if isinstance(item, Page) else item
        if isinstance(page, Skipped):
            return [page]
        if page.content is None:
            key = digest(_parser_version(), self._settings.model, page.title, page.snippet) + _SNIPPET
        else:
            key = digest(_parser_version(), self._settings.model, page.format, page.content)
        if page.name and (analysed := self.cached(page, key)):
            return [analysed]
        try:
            self._readings[key] = self._reading(key) or _Reading(layout_of(page))
            if page.content is not None and is_foreign(self._readings[key].layout.text):
                raise UnreadablePage("not in English")
            named = [(replace(page, name=name), own) for name, own in self._names_for(page, key)]
        except UnreadablePage as reason:
            return [Skipped(page.name, page.id, str(reason))]
        return [step for page, own in named if (step := self.cached(page, own) or self.wanted(page, own))]

    def cached(self, page: Page, reading: str) -> Analysed | None:
        stored = self._evidence.get(self._evidence_key(page, reading))
        return stored and Analysed(replace(page, content=None), *stored)

    def wanted(self, page: Page, key: str) -> _Wanted | None:
        if not (reading := self._reading(key)):
            return None
        return _Wanted(page, key, tuple(select_passages(reading.layout, PersonName.parse(page.name))))

    def parse(self, steps: Iterable[object]) -> None:
        """Parses the passages that the readings lack."""
        wanted = [step for step in steps if isinstance(step, _Wanted)]
        missing = {
            (key, passage): (self._readings[key].layout.text[passage.start : passage.end], passage.parse)
            for _, key, passages in wanted
            for passage in passages
            if passage not in self._readings[key].parses
        }
        if missing:
            parses = parse_passages(missing.values(), load_parser(self._settings.model, cache_folder()))
            parses = with_senses(parses, cache_folder())
            for (key, passage), request in missing.items():
                self._readings[key].parses[passage] = parses[request]
        for key in {key for key, _ in missing} | {step.reading for step in wanted if not step.passages}:
            self._parses.put(key, self._readings[key])

    def finish(self, step: Analysed | Skipped | _Wanted) -> Analysed | Skipped:
        return self.observe(step) if isinstance(step, _Wanted) else step

    def observe(self, wanted: _Wanted) -> Analysed:
        restart_time_limit()
        page, key, passages = wanted
        reading = self._readings[key]
        parsed = [(passage.start, reading.parses[passage]) for passage in passages]
        document = annotate(reading.layout, parsed, PersonName.parse(page.name), self._lexicon)
        rows = observe(document, page_constant(page), person_constant(page))
        observe_addresses(
            reading.layout, document.name, page.affiliation, page_constant(page), person_constant(page), rows
        )
        rows["Source"].append((page_constant(page), "snippet" if key.endswith(_SNIPPET) else "page"))
        tables = {predicate: tuple(zip(*table, strict=True)) for predicate, table in rows.items() if table}
        stored = (reading.layout.text, document.places, pickle.dumps(tables), passages, key)
        self._evidence.put(self._evidence_key(page, key), stored)
        return Analysed(replace(page, content=None), *stored)

    def _reading(self, key: str) -> _Reading | None:
        if key not in self._readings and (stored := self._parses.get(key)):
            self._readings[key] = stored
        return self._readings.get(key)

    def _names_for(self, page: Page, key: str) -> list[tuple[str, str]]:
        """The names to read the page for, each with the key of what is read."""
        layout = self._readings[key].layout
        if page.name:
            return [(page.name, key)]
        if self._settings.names:
            return list(self._shared_out(key, _index_of(self._settings.names).found_in(layout.text)))
        if subject := subject_of(layout, self._lexicon):
            return [(subject, key)]
        raise UnreadablePage(_NO_SUBJECT)

    def _shared_out(self, key: str, places: Mapping[str, Sequence[int]]) -> Iterator[tuple[str, str]]:
        """Everybody in a long directory gets only their own parts of it, or the cost would be names times length."""
        layout = self._readings[key].layout
        is_directory = len(places) > _DIRECTORY_NAMES and len(layout.text) > _DIRECTORY_LENGTH
        excerpts = Excerpts(layout) if is_directory else None
        for name, own in places.items():
            if excerpts is None or len(own) > _DIRECTORY_NAMES:
                yield name, key
            else:
                part = digest(key, repr(own))
                self._readings[part] = self._reading(part) or _Reading(excerpts.around(own))
                yield name, part

    def _evidence_key(self, page: Page, reading: str) -> str:
        about = repr((page.name, page.id, page.person, page.affiliation))
        return digest(_observer_version(), reading, self._lexicon.digest, about)


_index_of = lru_cache(maxsize=1)(NameIndex)


def layout_of(page: Page) -> Layout:
    if page.content is None:
        return read_snippet(page.title, page.snippet)
    return read_layout(page.content, is_html=page.format == "html")


@cache
def _parser_version() -> str:
    files = (
        "layout/*.py",
        "reading/parsing.py",
        "reading/meanings.py",
        "dependencies.py",
        "models.py",
        "token_rules.py",
        "roles/*.py",
        "senses/*.py",
    )
    return digest(version("spacy"), source_digest(path for pattern in files for path in _NLP.glob(pattern)))


@cache
def _observer_version() -> str:
    return source_digest([*_NLP.rglob("*.py"), Path(__file__)])
