"""The stage types as lines of JSON, and back."""

import json
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import IO, Any, TypeVar

from personfacts.errors import UserError
from personfacts.model import CleanPage, Fact, Profile, ProfileValue, Skipped

Record = Fact | CleanPage | Profile | Skipped
R = TypeVar("R", Fact, CleanPage, Profile, Skipped)

FILES: dict[type, str] = {
    Fact: "facts.jsonl",
    CleanPage: "pages.jsonl",
    Profile: "profiles.jsonl",
    Skipped: "skipped.jsonl",
}
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=vars)


def to_line(record: Record) -> str:
    line = _ENCODER.encode(
        vars(record) | ({"attributes": dict(record.attributes)} if isinstance(record, Profile) else {})
    )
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

    names = [field.name for field in fields(kind)]
    for place, row in read_rows(file, label):
        try:
            yield kind(*(_thaw(name, row[name]) for name in names))
        except (KeyError, TypeError, AttributeError):
            raise UserError(f"{place}: a line of {FILES[kind]} needs {', '.join(names)}.") from None


def _thaw(name: str, value: Any) -> Any:
    if name == "attributes":
        return {
            attribute: tuple(ProfileValue(v["value"], v["probability"], tuple(v["pages"])) for v in values)
            for attribute, values in value.items()
        }
    return tuple(value) if name in ("rules", "pages") else value
