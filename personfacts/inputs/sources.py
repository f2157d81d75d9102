"""The one way in: any mix of corpus names, files, folders, archives, URLs and standard input, as a stream of pages."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from personfacts.corpora import corpus_names, is_corpus, open_corpus
from personfacts.errors import UserError
from personfacts.inputs.json_lines import clean_name
from personfacts.model import Page, Skipped

if TYPE_CHECKING:
    from personfacts.inputs.web import Fetcher

Source = str | os.PathLike[str]


def read_sources(
    sources: Source | Iterable[Source | Page],
    name: str | None = None,
    data: Path | str | None = None,
    *,
    allow_private: bool | Collection[str] = False,
    notify: Callable[[str], object] = lambda note: None,
) -> Iterator[Page | Skipped]:
    """Every page of every source, one at a time, with ids that are unique under each name.

    `name` is given to pages that have none (otherwise their name is ""), and picks from those that have one.
    A mistyped source is an error before any page is read. `notify` is told which splits of a corpus are used.
    """
    name = clean_name(name or "")

    @cache
    def fetcher() -> "Fetcher":
        from personfacts.inputs.web import Fetcher

        return Fetcher(allow_private)

    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    places = dict.fromkeys(source for source in given if not isinstance(source, Page))
    streams = {os.fspath(source): _open(source, name, data, fetcher, notify) for source in places}
    if held := [page for page in given if isinstance(page, Page)]:
        streams["the list"] = (p if p.name else replace(p, name=name, name_is_assumed=bool(name)) for p in held)
    return _numbered(item for label, stream in streams.items() for item in _named(stream, label, name))


def _open(
    source: Source,
    name: str,
    data: Path | str | None,
    fetcher: Callable[[], "Fetcher"],
    notify: Callable[[str], object],
) -> Iterator[Page | Skipped]:
    if isinstance(source, str) and is_corpus(source):
        corpus = open_corpus(source, data)
        for note in corpus.notes:
            notify(note)
        if os.path.exists(source):
            notify(f"{source} is read as the corpus of that name. For your own file or folder, write ./{source}")
        return corpus.pages()
    source = os.fspath(source)
    if source.lower().startswith(("http://", "https://")):
        return (fetcher().fetch(url, name) for url in [source])

    from personfacts.inputs.files import FileReader, locate

    if source == "-":
        return FileReader(name).read_stream(sys.stdin.buffer, "standard input")
    if "://" not in source and not (source and os.path.exists(os.path.expanduser(source))):
        is_word = name and re.fullmatch(r"[^\W\d_]+(?:['’-][^\W\d_]+)*\.?", source)
        hint = ' If it is part of the name, put the name in quotes, as in --name "Ada Lovelace".' if is_word else ""
        raise UserError(
            f"There is no file, folder or corpus called {source!r}.{hint} "
            f"The corpora are {', '.join(corpus_names())}; "
            "a web address starts with https://."
        )
    locate(source)
    return FileReader(name).read(source)


def _named(items: Iterable[Page | Skipped], label: str, name: str) -> Iterator[Page | Skipped]:
    read = kept = 0
    for item in items:
        read += 1
        if not name or item.name.casefold() == name.casefold():
            kept += 1
            yield replace(item, name=name) if name else item
    if not read:
        raise UserError(f"{label} holds no pages.")
    if not kept:
        raise UserError(f"None of the pages in {label} is listed under {name!r}. Leave out --name to read them all.")


def _numbered(items: Iterable[Page | Skipped]) -> Iterator[Page | Skipped]:
    """Two sources may each have an index.html: the second becomes `index.html~2`."""
    uses: Counter[tuple[str, str]] = Counter()
    for item in items:
        original = item.id if isinstance(item, Page) else item.page
        # File names that are not UTF-8 arrive as surrogates, which later stages could not encode.
        page = original = original.encode(errors="backslashreplace").decode()
        while (item.name, page) in uses:
            uses[item.name, original] += 1
            page = f"{original}~{uses[item.name, original]}"
        uses[item.name, page] = 1
        yield replace(item, id=page) if isinstance(item, Page) else replace(item, page=page)
