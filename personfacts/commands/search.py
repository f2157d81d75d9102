"""`personfacts search`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from personfacts.commands.extract import write_run
from personfacts.commands.options import (
    AllowPrivate,
    Attributes,
    Corrections,
    Data,
    Formats,
    Gender,
    Jobs,
    NoCache,
    Out,
    Rules,
    Suppress,
    Threshold,
    settings_from,
)
from personfacts.commands.terminal import counted, note
from personfacts.errors import UserError
from personfacts.model import Page

if TYPE_CHECKING:
    from personfacts.search.queries import Query, Result
    from personfacts.settings import Settings


def search(
    name: Annotated[str, Argument(help="The person's name.")],
    sources: Annotated[
        list[str] | None, Argument(metavar="[SOURCE]...", help="Your own pages: files, folders, archives or a corpus.")
    ] = None,
    out: Out = "out/search",
    affiliation: Annotated[str, Option(metavar="TEXT", help="Where they work, to tell them from namesakes.")] = "",
    searxng: Annotated[str | None, Option(metavar="URL", help="Search with this SearXNG instance instead.")] = None,
    results: Annotated[int, Option(min=1, max=1000, metavar="N", help="Results to take from each query.")] = 10,
    delay: Annotated[float, Option(min=0, max=600, metavar="S", help="Seconds between requests to SearXNG.")] = 1.0,
    rules: Rules = None,
    data: Data = None,
    threshold: Threshold = None,
    formats: Formats = None,
    attributes: Attributes = None,
    gender: Gender = None,
    corrections: Corrections = None,
    suppress: Suppress = None,
    allow_private: AllowPrivate = False,
    jobs: Jobs = None,
    no_cache: NoCache = False,
) -> None:
    """Search for a name, with a query for each attribute, and write profiles from the snippets alone."""
    from personfacts.inputs.names import ListedPerson
    from personfacts.request import prepare
    from personfacts.search.queries import queries_for

    name = " ".join(name.split())
    if not any(map(str.isalpha, name)):
        raise UserError('Give the name to search for, as in: personfacts search "Ada Lovelace" pages/')
    if bool(sources) == bool(searxng):
        raise UserError(
            f'Give either your own pages, as in: personfacts search "{name}" pages/, or an instance with --searxng URL.'
        )
    settings = settings_from(no_cache, rules=rules, threshold=threshold, allow_private=allow_private, jobs=jobs)
    request = prepare(
        settings,
        name=None if affiliation else name,
        names=[ListedPerson(name, affiliation=affiliation)] if affiliation else None,
        attributes=attributes,
        gender=gender,
        corrections=corrections,
        suppress=suppress,
        out=out,
        notify=note,
    )
    if request.settings.suppression and request.settings.suppression.covers(name):
        raise UserError("That name is on the suppression list, so it is not searched for.")
    queries = queries_for(name, affiliation, request.settings)
    if searxng:
        from personfacts.search.searxng import Searxng

        found = Searxng(searxng, settings.cache, delay, note).search(queries, results)
    else:
        found = _search_pages(sources or [], data, settings, queries, results)
    note(f"{counted(len(found), 'result')} for {len(queries)} queries.")
    pages = (
        Page(name, str(rank), url=url, title=title, snippet=snippet, affiliation=affiliation)
        for rank, (url, title, snippet) in enumerate(found, 1)
    )
    write_run(pages, out, request, formats or ())


def _search_pages(
    sources: list[str], data: Path | None, settings: "Settings", queries: list["Query"], limit: int
) -> list["Result"]:
    from personfacts.inputs.sources import read_sources
    from personfacts.search.index import PageIndex, index_path

    with PageIndex(index_path(settings.cache, sources)) as index:
        if skipped := index.update(
            read_sources(sources, None, data, allow_private=settings.allow_private, notify=note)
        ):
            note(
                f"{counted(len(skipped), 'page')} could not be read. The first, {skipped[0].page}: {skipped[0].reason}"
            )
        return index.search(queries, limit)
