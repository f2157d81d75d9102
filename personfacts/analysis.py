"""Pages to evidence, through two caches: parses by content, and evidence by content, name and gazetteers."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import nlp
from nlp.errors import UnreadablePage
from nlp.evidence import annotate, observe
from nlp.layout import Layout, read_layout, read_snippet
from nlp.models import load_parser
from nlp.names import PersonName
from nlp.reading.parsing import Parse, parse_passages
from nlp.reading.selection import Passage, select_passages
from personfacts.cache import Cache, digest, source_digest
from personfacts.gazetteers import load_gazetteers
from personfacts.inputs.pdf import as_text
from personfacts.locations import cache_folder
from personfacts.model import Page, Skipped
from personfacts.settings import Settings

_NLP = Path(nlp.__file__).parent


@dataclass(frozen=True)
class Analysed:
    """A page, without its content, and its evidence. Its token and mention ids are all below `places`."""

    page: Page
    text: str
    places: int
    # Packed, as it passes between processes several times before it is used.
    packed: bytes

    @property
    def tables(self) -> Mapping[str, tuple[tuple[Any, ...], ...]]:
        """For each predicate, a tuple of columns."""
        return pickle.loads(self.packed)


@dataclass
class _Reading:
    """What is known of one content, for whichever names it has been read."""

    layout: Layout
    parses: dict[Passage, Parse] = field(default_factory=dict)


def page_constant(page: Page) -> str:
    """What rules call the page. Ids are unique only within a name."""
    return f"{page.name}/{page.id}"


def person_constant(page: Page) -> str:
    """What rules call the page's target: the name, or the one bearer of it that the input says the page is about."""
    return page.name if page.person is None else f"{page.name}#{page.person}"


def analyse(pages: Sequence[Page | Skipped], settings: Settings) -> list[Analysed | Skipped]:
    """One result for each page, in order. The pages are parsed together, so text they repeat is parsed once."""
    lexicon = load_gazetteers(settings.gazetteers).lexicon
    evidence_cache, reading_cache = Cache(settings.cache, "evidence"), Cache(settings.cache, "parses")
    results: dict[int, Analysed | Skipped] = {}
    readings: dict[str, _Reading] = {}
    pending: list[tuple[int, Page, str, str, list[Passage]]] = []
    for number, item in enumerate(pages):
        page = as_text(item) if isinstance(item, Page) else item
        if isinstance(page, Skipped):
            results[number] = page
            continue
        content = page.content if page.content is not None else f"{page.title}\n{page.snippet}"
        kind = page.format if page.content is not None else "snippet"
        content_key = digest(_parser_version(), settings.model, kind, content)
        key = digest(_observer_version(), content_key, lexicon.digest, repr(_described(page)))
        if stored := evidence_cache.get(key):
            results[number] = Analysed(replace(page, content=None), *stored)
            continue
        try:
            if content_key not in readings:
                readings[content_key] = reading_cache.get(content_key) or _Reading(_layout_of(page))
        except UnreadablePage as reason:
            results[number] = Skipped(page.name, page.id, str(reason))
            continue
        pending.append(
            (number, page, key, content_key, select_passages(readings[content_key].layout, PersonName.parse(page.name)))
        )

    for content_key in _parse_missing(readings, [(key, passages) for *_, key, passages in pending], settings):
        reading_cache.put(content_key, readings[content_key])

    for number, page, key, content_key, passages in pending:
        reading = readings[content_key]
        parsed = [(passage.start, reading.parses[passage]) for passage in passages]
        document = annotate(reading.layout, parsed, PersonName.parse(page.name), lexicon)
        rows = observe(document, page_constant(page), person_constant(page))
        rows["Source"].append((page_constant(page), "snippet" if page.content is None else "page"))
        tables = {predicate: tuple(zip(*table, strict=True)) for predicate, table in rows.items() if table}
        stored = (reading.layout.text, document.places, pickle.dumps(tables))
        evidence_cache.put(key, stored)
        results[number] = Analysed(replace(page, content=None), *stored)
    return [results[number] for number in range(len(pages))]


def _described(page: Page) -> Page:
    return replace(page, content=None, labels=None)


def _layout_of(page: Page) -> Layout:
    if page.content is None:
        return read_snippet(page.title, page.snippet)
    return read_layout(page.content, is_html=page.format == "html")


def _parse_missing(
    readings: dict[str, _Reading], wanted: list[tuple[str, list[Passage]]], settings: Settings
) -> set[str]:
    """Parses the passages that the readings lack, and returns the keys of those that grew."""
    missing = {
        (key, passage): (readings[key].layout.text[passage.start : passage.end], passage.parse)
        for key, passages in wanted
        for passage in passages
        if passage not in readings[key].parses
    }
    if missing:
        parses = parse_passages(missing.values(), load_parser(settings.model, cache_folder()))
        for (key, passage), request in missing.items():
            readings[key].parses[passage] = parses[request]
    return {key for key, _ in missing}


@cache
def _parser_version() -> str:
    return source_digest(
        [*_NLP.glob("layout/*.py"), _NLP / "reading" / "parsing.py", _NLP / "dependencies.py", *_NLP.glob("roles/*.py")]
    )


@cache
def _observer_version() -> str:
    return source_digest([*_NLP.rglob("*.py"), Path(__file__)])
