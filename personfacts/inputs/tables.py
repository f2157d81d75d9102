"""Small tables as people save them: CSV or TSV in any usual encoding, under any title rows, or JSON Lines."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mln.syntax.source import EMPTY_FILES
from personfacts.errors import UserError
from personfacts.inputs import json_lines, limits

# Each field, and the headings that may stand for it, in lower case without spaces or punctuation.
Headings = Mapping[str, Collection[str]]

_DELIMITERS = ",\t;|"
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Row:
    """`cells` has every field, with "" for one that the file lacks. `place` is `file:line`."""

    place: str
    cells: Mapping[str, str]


def read_text(path: Path | str) -> str:
    from bs4 import UnicodeDammit

    from personfacts.inputs.files import locate

    filesystem, location = locate(str(path))
    try:
        with filesystem.open(location) as file:
            data = file.read(limits.TABLE_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > limits.TABLE_BYTES:
        raise UserError(f"{path} is larger than the limit of {limits.TABLE_BYTES // limits.MB} MB. Split it.")
    if data in EMPTY_FILES:
        return ""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text or decoded.contains_replacement_characters:
        raise UserError(f"{path} is not a text file in a known encoding. Save it as CSV in UTF-8.")
    return re.sub(r"\r\n?", "\n", text.replace("\ufeff", ""))


def read_table(
    text: str, label: str, headings: Headings, is_header: Callable[[Collection[str]], bool]
) -> list[Row] | None:
    """The rows under the header, or None if there is none. `is_header` is given the fields that a row names."""
    field_of = {heading: field for field, spellings in headings.items() for heading in (field, *spellings)}

    def fields(cells: Collection[str]) -> list[str]:
        return [field_of.get(re.sub(r"[\W_]", "", cell.lower()), "") for cell in cells]

    blank = dict.fromkeys(headings, "")
    if text.lstrip().startswith("{"):
        return [
            Row(
                place,
                blank | {f: _clean(json_lines.text_field(row, key, place)) for f, key in _known(fields(row), row)},
            )
            for place, row in json_lines.read_rows(io.BytesIO(text.encode()), label)
        ]
    headers = [
        (len(set(fields(cells)) - {""}), len(cells), -line, delimiter, cells)
        for delimiter in _DELIMITERS
        for line, cells in islice(_lines(text, label, delimiter, strict=False), _TITLE_ROWS)
        if is_header(fields(cells))
    ]
    if not headers:
        return None
    _, width, negated_line, delimiter, header = max(headers, key=lambda candidate: candidate[:3])
    columns = fields(header)
    if repeated := [field for field in headings if columns.count(field) > 1]:
        clash = " and ".join(repr(cell) for field, cell in zip(columns, header, strict=True) if field == repeated[0])
        raise UserError(f"{label}:{-negated_line}: the columns {clash} could both be the {repeated[0]}. Rename one.")
    rows = []
    # With one column, a comma is part of the cell: "Lovelace, Ada".
    for line, cells in _lines(text, label, delimiter if width > 1 else "\0"):
        if line > -negated_line and cells != header:
            if any(cells[width:]):
                raise UserError(
                    f"{label}:{line}: {len(cells)} cells under {width} headings. "
                    f"Put double quotes around a cell that holds {delimiter!r}."
                )
            rows.append(Row(f"{label}:{line}", blank | dict(_known(columns, cells))))
    return rows


def _known(fields: list[str], cells: Collection[str]) -> Iterator[tuple[str, str]]:
    return ((field, cell) for field, cell in zip(fields, cells, strict=False) if field)


def _lines(text: str, label: str, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything and is no comment, with the number of its first line."""
    reader = csv.reader(io.StringIO(text + "\n\0"), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # The closing mark ends up inside a cell only if a quote was left open.
            if cells and cells[-1].endswith("\n\0"):
                raise csv.Error("a double quote is never closed")
            cleaned = [_clean(cell.replace("\0", "")) for cell in cells]
            if any(cleaned) and not cleaned[0].startswith("# "):
                yield line, cleaned
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise UserError(f"{label}:{line}: {error}. Check the quotes on this line.") from None


def _clean(cell: str) -> str:
    """Without stray white space, or the apostrophe that keeps a cell as text in a spreadsheet."""
    return re.sub(r"^'(?=[=+\-@\d])", "", " ".join(cell.replace("\u200b", "").split()))
