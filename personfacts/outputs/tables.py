"""Results as tables: Arrow in memory, Parquet and CSV on disk."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from personfacts.model import CleanPage, Fact, Match, Profile, Record, Skipped

if TYPE_CHECKING:
    import pyarrow

COLUMNS: dict[type, tuple[str, ...]] = {
    Fact: ("name", "page", "attribute", "value", "normalized", "probability", "kind", "start", "end", "rules"),
    CleanPage: ("name", "page", "url", "text"),
    Profile: ("name", "person", "attribute", "value", "probability", "pages"),
    Skipped: ("name", "page", "reason"),
    Match: ("id", "name", "affiliation", "person", "probability", "pages"),
}
# What a spreadsheet would run as a formula, also once split at semicolons, or would round or strip of zeros.
_NOT_LEFT_AS_TEXT = re.compile(r"^(?=\s*[=+\-@＝＋－＠]|[\t\r]|0\d+$|\d{12,}$)|(?<=[;\t\r\n])(?=[=+\-@])")


def rows_of(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    """A profile gives a row for each value, or one row with no attribute if it has none."""
    for record in records:
        if not isinstance(record, Profile):
            yield vars(record)
            continue
        person = {"name": record.name, "person": record.person}
        rows = [
            person | {"attribute": attribute} | vars(value)
            for attribute, values in record.attributes.items()
            for value in values
        ]
        yield from rows or [dict.fromkeys(COLUMNS[Profile]) | person | {"pages": record.pages}]


def to_table(kind: type, records: Iterable[Record]) -> "pyarrow.Table":
    import pyarrow

    return pyarrow.Table.from_pylist(list(rows_of(records)), _schema(kind))


def write_parquet(path: Path, kind: type, records: Iterable[Record]) -> None:
    from pyarrow import parquet

    remaining = iter(records)
    with parquet.ParquetWriter(path, _schema(kind), compression="zstd") as writer:
        while batch := list(islice(remaining, 500 if kind is CleanPage else 50_000)):
            writer.write_table(to_table(kind, batch))


def write_csv(path: Path, kind: type, records: Iterable[Record]) -> None:
    # Excel takes a file for UTF-8 only if it has a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS[kind])
        writer.writerows([_cell(row[column]) for column in COLUMNS[kind]] for row in rows_of(records))


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = " | ".join(value)
    return _NOT_LEFT_AS_TEXT.sub("'", value) if isinstance(value, str) else value


def _schema(kind: type) -> "pyarrow.Schema":
    import pyarrow

    from personfacts.outputs.folder import VERSION

    texts, offset = pyarrow.list_(pyarrow.string()), pyarrow.int64()
    types = {"probability": pyarrow.float64(), "start": offset, "end": offset, "rules": texts, "pages": texts}
    columns = [(column, types.get(column, pyarrow.string())) for column in COLUMNS[kind]]
    return pyarrow.schema(columns, metadata={"personfacts.version": str(VERSION)})
