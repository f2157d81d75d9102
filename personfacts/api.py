"""`personfacts.extract`: the command's work from Python, with the results as tables."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from personfacts.errors import UserError
from personfacts.inputs.sources import read_sources
from personfacts.matching import with_matches
from personfacts.model import CleanPage, Fact, Match, Page, Profile, Record, Skipped
from personfacts.outputs.tables import to_table
from personfacts.pipeline import run
from personfacts.request import File, People, prepare
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings

if TYPE_CHECKING:
    import pyarrow

Kind = TypeVar("Kind")
_notify = logging.getLogger("personfacts").info


@dataclass(frozen=True, repr=False)
class Results:
    """Arrow tables with the columns of the CSV files; `.to_pandas()` and `.to_pylist()` convert them."""

    _records: Sequence[object]

    def records(self, kind: type[Kind]) -> list[Kind]:
        """The same as objects, such as `results.records(Fact)`."""
        return [record for record in self._records if isinstance(record, kind)]

    @cached_property
    def facts(self) -> "pyarrow.Table":
        return to_table(Fact, self.records(Fact))

    @cached_property
    def profiles(self) -> "pyarrow.Table":
        """A row for each value."""
        return to_table(Profile, self.records(Profile))

    @cached_property
    def pages(self) -> "pyarrow.Table":
        return to_table(CleanPage, self.records(CleanPage))

    @cached_property
    def skipped(self) -> "pyarrow.Table":
        return to_table(Skipped, self.records(Skipped))

    @cached_property
    def matches(self) -> "pyarrow.Table":
        """A row for each entry of `names`."""
        return to_table(Match, self.records(Match))

    def __repr__(self) -> str:
        kinds = {"pages": CleanPage, "skipped": Skipped, "facts": Fact, "profiles": Profile}
        return f"<Results: {', '.join(f'{len(self.records(kind)):,} {label}' for label, kind in kinds.items())}>"


def extract(
    sources: File | Page | Iterable[File | Page],
    name: str | None = None,
    *,
    names: People | None = None,
    rules: File | None = None,
    data: File | None = None,
    threshold: float | None = None,
    attributes: Iterable[str] | None = None,
    gender: bool | None = None,
    corrections: File | None = None,
    suppress: File | None = None,
    method: str = "rules",
    kb: File | None = None,
    allow_private: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    model: str | None = None,
    cache: bool = True,
    out: File | None = None,
    formats: Iterable[str] = (),
) -> Results:
    """Read pages and profile the people on them. The arguments are the options of `personfacts extract`.

    A source may also be a `Page` held in memory, and `names` a list. Files are written only if `out` is given.
    Raises `UserError` for what the caller can put right, and `mln.MlnError` for a mistake in the rules.
    """
    if not 0 <= (threshold or 0) <= 1 or (jobs is not None and jobs < 1):
        raise UserError("threshold is a probability from 0 to 1, and jobs is at least 1.")
    given: list[Any] = [sources] if isinstance(sources, str | os.PathLike | Page) else list(sources)
    options = {"rules": rules and Path(rules), "threshold": threshold, "jobs": jobs, "model": model}
    settings = Settings(method=method, allow_private=allow_private, scheduler=scheduler)
    settings = replace(settings, kb=os.fspath(kb) if kb else None, cache=settings.cache if cache else None)
    request = prepare(
        replace(settings, **{key: value for key, value in options.items() if value is not None}),  # type: ignore[arg-type]
        [source for source in given if not isinstance(source, Page)],
        name=name,
        data=data,
        names=names,
        attributes=attributes,
        gender=gender,
        corrections=corrections,
        suppress=suppress,
        out=out,
        notify=_notify,
    )
    for notice in load_rulebook(request.settings.rules).notices():
        _notify(notice)
    pages = read_sources(given, name, request.run.data, allow_private=allow_private, notify=_notify)
    if out is None:
        return Results(list(with_matches(run(pages, request.settings), request.listed)))

    from personfacts.publishing import publish

    records: list[Record] = []
    formats = [formats] if isinstance(formats, str) else formats
    publish(pages, os.fspath(out), request, formats, observe=records.append, notify=_notify)
    return Results(records)
