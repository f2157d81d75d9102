"""`personfacts extract`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from personfacts.commands.options import (
    AllowPrivate,
    Attributes,
    Corrections,
    Data,
    Formats,
    Gender,
    Jobs,
    Model,
    Name,
    NoCache,
    Out,
    Rules,
    Sources,
    Suppress,
    Threshold,
    settings_from,
)
from personfacts.commands.terminal import counted, note, progress_bars
from personfacts.model import CleanPage, Fact, Match, Page, Profile, Record, Skipped

if TYPE_CHECKING:
    from personfacts.request import Request

_SHOWN_REASONS = 4
_PLAIN_REASONS = (
    *("not in English", "no ", "names nobody", "binary", "not HTML", "the PDF", "its analysis"),
    *("larger than", "longer than", "nested", "archives are nested", "does not mention"),
)


def extract(
    sources: Sources,
    out: Out,
    name: Name = None,
    names: Annotated[
        Path | None, Option(metavar="FILE", help="Many people to profile: a name a line, or CSV with id, affiliation.")
    ] = None,
    rules: Rules = None,
    data: Data = None,
    threshold: Threshold = None,
    formats: Formats = None,
    attributes: Attributes = None,
    gender: Gender = None,
    corrections: Corrections = None,
    suppress: Suppress = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="Tell namesakes apart by rules (default), embeddings or graph.")
    ] = None,
    kb: Annotated[
        str | None, Option(metavar="SOURCE", help="Link profiles to an RDF file, a SPARQL URL, wikidata or dbpedia.")
    ] = None,
    allow_private: AllowPrivate = False,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    page_seconds: Annotated[
        float | None, Option(min=0.1, metavar="S", help="CPU time after which a page is given up. Default: 60.")
    ] = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Read pages about a name and write profiles of the people who bear it.

    With neither --name nor --names, each page is read for the person it is about.
    """
    from personfacts.inputs.sources import read_sources
    from personfacts.request import prepare

    settings = settings_from(
        no_cache,
        rules=rules,
        threshold=threshold,
        method=method,
        kb=kb,
        allow_private=allow_private,
        jobs=jobs,
        scheduler=scheduler,
        page_seconds=page_seconds,
        model=model,
    )
    request = prepare(
        settings,
        sources,
        name=name,
        data=data,
        names=names,
        attributes=attributes,
        gender=gender,
        corrections=corrections,
        suppress=suppress,
        out=out,
        notify=note,
    )
    write_run(read_sources(sources, name, data, allow_private=allow_private, notify=note), out, request, formats or ())


def write_run(pages: Iterable[Page | Skipped], out: str, request: "Request", formats: Iterable[str] = ()) -> None:
    """Writes every result for these pages, and prints a summary that holds no names or values."""
    from personfacts.publishing import publish
    from personfacts.rulebook import load_rulebook

    for notice in load_rulebook(request.settings.rules).notices():
        note(notice)
    counts: Counter[type] = Counter()
    reasons: Counter[str] = Counter()

    def count(record: Record) -> None:
        counts[type(record)] += not isinstance(record, Match) or record.probability > 0.5
        if isinstance(record, Skipped):
            # Other reasons may quote a path or an address, and so a name.
            reasons[record.reason] += record.reason.startswith(_PLAIN_REASONS)

    with progress_bars() as progress:
        score = publish(pages, out, request, formats, observe=count, progress=progress, notify=note)
    print(
        f"{counted(counts[CleanPage], 'page')} read, {counts[Skipped]:,} skipped: "
        f"{counted(counts[Fact], 'fact')} in {counted(counts[Profile], 'profile')}, in {out}"
    )
    for reason, times in (+reasons).most_common(_SHOWN_REASONS):
        print(f"  {times:,} skipped: {reason}")
    if request.listed:
        print(f"{counts[Match]:,} of {len(request.listed):,} on the list have a likely profile: see matches.csv")
    if score:
        print(score)
