"""The stage types as lines of JSON, and back."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from typing import IO, Any, TypeVar

from personfacts.errors import UserError
from personfacts.model import CleanPage, Fact, InputPage, Match, Merge, Profile, ProfileValue, Reason, Record, Skipped

R = TypeVar("R", bound=Record)

FILES: dict[type, str] = {
    Fact: "facts.jsonl",
    CleanPage: "pages.jsonl",
    Profile: "profiles.jsonl",
    Skipped: "skipped.jsonl",
    Merge: "merges.jsonl",
    InputPage: "inputs.jsonl",
    Match: "matches.jsonl",
}
# The files of these kinds are written even when empty.
MAIN_KINDS = (Fact, CleanPage, Profile, Skipped)


def _plain(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    return {key: own for key, own in vars(value).items() if key != "reasons"}


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain)


def to_line(record: Record) -> str:
    line = _ENCODER.encode(record)
    # JSON allows these three unescaped, but many readers would end the line at them.
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


def read_records(folder: Path | str, kind: type[R]) -> Iterator[R]:
    """The facts, pages, profiles or skipped pages of a finished run: `read_records("out", Fact)`."""
    from personfacts.outputs.folder import filesystem_of, written_files

    filesystem, root = filesystem_of(folder)
    written_files(filesystem, root)  # Refuses a later version of the format.
    path = f"{root}/{FILES[kind]}"
    if not filesystem.isfile(path):
        raise UserError(f"{folder} holds no {FILES[kind]}. Run `personfacts extract` with --out {folder} first.")
    with filesystem.open(path) as file:
        yield from parse_records(file, f"{folder}/{FILES[kind]}", kind)


def parse_records(file: IO[bytes], label: str, kind: type[R]) -> Iterator[R]:
    from personfacts.inputs.json_lines import read_rows

    for place, row in read_rows(file, label):
        try:
            yield _thawed(kind, row)
        except (TypeError, AttributeError):
            needed = (field.name for field in fields(kind) if field.default is MISSING)
            raise UserError(f"{place}: a line of {FILES[kind]} needs {', '.join(needed)}.") from None


def _thawed(kind: Any, row: Any) -> Any:
    """Keys that a later release added are passed over, and those that an earlier one lacked take their defaults."""
    known = kind.__dataclass_fields__
    values = {key: tuple(value) if isinstance(value, list) else value for key, value in row.items() if key in known}
    if kind is Profile:
        attributes = row["attributes"].items()
        values["attributes"] = {key: tuple(_thawed(ProfileValue, value) for value in own) for key, own in attributes}
    elif kind is Merge:
        values["rules"] = tuple(_thawed(Reason, reason) for reason in values.get("rules", ()))
    elif values.get("labels"):
        values["labels"] = {attribute: tuple(own) for attribute, own in row["labels"].items()}
    return kind(**values)
