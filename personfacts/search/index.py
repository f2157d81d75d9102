"""The default provider: SQLite's full-text index over the user's own pages."""

import re
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from nlp.errors import UnreadablePage
from nlp.names import PersonName, fold
from nlp.values import find_values
from nlp.words import FUNCTION_WORDS
from personfacts.analysis import layout_of
from personfacts.cache import RESULTS, digest, source_digest
from personfacts.inputs.pdf import as_text
from personfacts.model import Page, Skipped
from personfacts.search.queries import Query, Result

# `kinds` makes a page with an address a match for "email", whether or not it has the word.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS page (number INTEGER PRIMARY KEY, key TEXT UNIQUE, url TEXT, title TEXT, text TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(folded, kinds);
"""
_MATCHES = "SELECT url, title, text FROM words JOIN page ON number = words.rowid WHERE words MATCH ? ORDER BY rank, url"
_WORD = re.compile(r"[^\W_]+")
_SPACE = re.compile(r"\s|\Z")
# How much of a page a snippet shows before and after a word that was searched for.
_BEFORE, _AFTER = 80, 240
_LONGEST_WORD = 100
_MOST_WORDS_IN_NAME = 3


class PageIndex:
    """Kept in the file `path`, so that a later search reads only what has changed; with None, in memory."""

    def __init__(self, path: Path | None) -> None:
        self._database = sqlite3.connect(path or ":memory:", timeout=600)
        self._database.executescript(_SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def update(self, items: Iterable[Page | Skipped]) -> list[Skipped]:
        """Makes the index hold exactly these pages, and returns those that it could not read."""
        skipped, database = [], self._database
        with database:
            database.execute("BEGIN IMMEDIATE")
            stored = dict(database.execute("SELECT key, number FROM page"))
            present = set()
            for item in items:
                if isinstance(item, Skipped):
                    skipped.append(item)
                    continue
                key = digest(item.url or item.id, item.title, item.snippet, item.content or "")
                if key not in stored and key not in present and (failure := self._add(key, item)):
                    skipped.append(failure)
                present.add(key)
            gone = [(number,) for key, number in stored.items() if key not in present]
            database.executemany("DELETE FROM page WHERE number = ?", gone)
            database.executemany("DELETE FROM words WHERE rowid = ?", gone)
        return skipped

    def search(self, queries: Sequence[Query], limit: int) -> list[Result]:
        """A page that answers several queries is one result, with the passages of them all."""
        spans: dict[tuple[str, str, str], list[tuple[int, int]]] = {}
        for query in queries:
            for page in self._database.execute(f"{_MATCHES} LIMIT ?", (_expression(query), limit)):
                spans.setdefault(page, []).extend(_best_spans(page[2], query))
        return [
            Result(url, title, _snippet(text, own).removeprefix(f"{title} ... "))
            for (url, title, text), own in spans.items()
            if own
        ]

    def _add(self, key: str, item: Page) -> Skipped | None:
        page = as_text(item)
        if isinstance(page, Skipped):
            return page
        try:
            layout = layout_of(page)
        except UnreadablePage as reason:
            return Skipped(page.name, page.id, str(reason))
        title = next((layout.text_of(block) for block in layout.blocks[:1] if block.tag == "title"), "")
        row = (key, page.url or page.id, title, layout.text)
        number = self._database.execute("INSERT INTO page VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        kinds = " ".join({value.kind for value in find_values(layout.text)})
        self._database.execute(
            "INSERT INTO words (rowid, folded, kinds) VALUES (?, ?, ?)", (number, fold(layout.text), kinds)
        )
        return None


def index_path(cache: Path | None, sources: Iterable[str]) -> Path | None:
    """Where the index of these sources is kept, among the results that `clear-cache` removes."""
    if cache is None:
        return None
    folder = cache / RESULTS / "indexes"
    try:
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
    except OSError:
        return None
    places = sorted(str(Path(source).absolute()) for source in sources)
    return folder / f"{digest(source_digest([Path(__file__)]), *places)}.sqlite"


def _expression(query: Query) -> str:
    """Only letters and digits reach the index's query language, each word in quotes."""

    def quoted(text: str) -> str:
        return '"' + " ".join(_WORD.findall(fold(text))) + '"'

    name = PersonName.parse(query.name)
    # Initials may be spelled out on the page, or left out.
    given = [quoted(word) for word in name.given if len(word) > 1][:1]
    surname = quoted(name.surname)
    parts = [f"NEAR({given[0]} {surname}, {_MOST_WORDS_IN_NAME})" if given else surname]
    if query.words:
        parts.append(f"({' OR '.join(map(quoted, query.words))})")
    if hints := sorted(set(_WORD.findall(fold(query.affiliation))) - FUNCTION_WORDS):
        # Every match has the surname, so the affiliation raises a page's rank and shuts none out.
        parts.append(f"({' OR '.join([surname, *map(quoted, hints)])})")
    return " AND ".join(parts)


def _best_spans(text: str, query: Query) -> list[tuple[int, int]]:
    """Around the name and a keyword where they stand closest; for the bare name, around its first mentions."""
    folded = fold(text)
    names = [found.start() for found in PersonName.parse(query.name).surname_pattern.finditer(folded)]
    places = names[:2]
    if names and query.words:
        pattern = rf"\b(?:{'|'.join(re.escape(fold(word)) for word in query.words)})\b"
        keywords = [found.start() for found in re.finditer(pattern, folded)]
        keywords += (value.start for value in find_values(text) if value.kind.endswith(query.words))
        # What a page says of someone mostly follows their name.
        pairs = [(names[max(bisect_left(names, keyword) - 1, 0)], keyword) for keyword in keywords]
        places = list(min(pairs, key=lambda pair: abs(pair[1] - pair[0]), default=()))
    return [(max(place - _BEFORE, 0), place + _AFTER) for place in places]


def _snippet(text: str, spans: list[tuple[int, int]]) -> str:
    """Cut only at spaces, so that no address is cut short. Lines and passages are set apart as engines do it."""
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if start:
            start = _space_from(text, start)
        end = _space_from(text, min(end, len(text)))
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return " ... ".join(line.strip() for start, end in merged for line in text[start:end].split("\n") if line.strip())


def _space_from(text: str, offset: int) -> int:
    space = _SPACE.search(text, offset, offset + _LONGEST_WORD)
    return space.start() if space else offset
