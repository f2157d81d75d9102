"""JSON Lines: any rows, and rows that are pages."""

import codecs
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import IO, Any

from personfacts.errors import UserError
from personfacts.inputs import limits
from personfacts.inputs.archives import head
from personfacts.model import Page, Skipped

VERSION = 1

# Given a row's `path` and its page so far, returns that page with its content.
PathReader = Callable[[str, Page], Page]


def read_rows(file: IO[bytes], label: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, with its place as `label:line`."""
    is_utf16 = head(file, 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    text = io.TextIOWrapper(file, "utf-16" if is_utf16 else "utf-8", "replace" if is_utf16 else "surrogateescape")
    last_row = 0
    for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 1), ""), 1):
        place = f"{label}:{number}"
        if len(line) > limits.LINE_CHARACTERS:
            raise UserError(f"{place}: the line is longer than the limit of {limits.LINE_CHARACTERS:,} characters.")
        if line := line.lstrip("\ufeff").strip():
            last_row = number
            yield place, _parse(line, place)
        elif number - last_row > limits.BLANK_LINES:
            raise UserError(f"{place}: more than {limits.BLANK_LINES:,} blank lines in a row, which is the limit.")


def _parse(line: str, place: str) -> dict[str, Any]:
    if line == "[":
        raise UserError(f"{place}: this is a JSON array, not JSON Lines. Convert it with: jq -c '.[]' FILE")
    try:
        line.encode()
        row = json.loads(line, strict=False)
    except UnicodeEncodeError:
        raise UserError(f"{place}: the line is not UTF-8. Save the file with that encoding.") from None
    except RecursionError:
        raise UserError(f"{place}: the JSON is nested too deeply.") from None
    except ValueError as error:
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "a huge number"
        raise UserError(f"{place}: not JSON Lines ({cause}). Each line must be one whole JSON object.") from None
    if not isinstance(row, dict):
        raise UserError(f'{place}: not JSON Lines. Each line must be one whole JSON object, such as {{"name": ...}}.')
    if row.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise UserError(f"{place}: this release reads version {VERSION} of the format. Upgrade personfacts.")
    return row


def read_pages(file: IO[bytes], label: str, default_name: str, read_path: PathReader) -> Iterator[Page | Skipped]:
    seen: set[tuple[str, str]] = set()
    for place, fields in read_rows(file, label):
        row = {key.strip().lower(): value for key, value in fields.items()}
        page = _page(row, place, default_name)
        if (page.name, page.id) in seen:
            raise UserError(f"{place}: the id {page.id!r} is used twice under one name. Give each page its own.")
        seen.add((page.name, page.id))
        try:
            if page.content is None and (path := text_field(row, "path", place)):
                page = read_path(path, page)
            if page.content is None and not (page.snippet or page.title):
                raise limits.Refused("no content: the row needs path, html, text or snippet")
            if len(page.content or page.snippet) > limits.PAGE_BYTES:
                raise limits.too_large()
            yield page
        except limits.Refused as reason:
            yield Skipped(page.name, page.id, str(reason))


def _page(row: dict[str, Any], place: str, default_name: str) -> Page:
    def field(key: str) -> str:
        return text_field(row, key, place)

    name, page = clean_name(field("name")) or default_name, field("id").strip()
    if not (name and page):
        raise UserError(f'{place}: "{"id" if name else "name"}" is missing. Every row needs "name" and "id".')
    html, text = field("html"), field("text")
    return Page(
        name=name,
        id=page,
        content=html or text or None,
        format="text" if text and not html else "html",
        url=field("url").strip(),
        title=field("title"),
        snippet=field("snippet"),
        affiliation=unicodedata.normalize("NFC", field("affiliation").strip()),
        person=field("person").strip() or None,
        labels=_labels(row.get("labels"), place),
        name_is_assumed=not clean_name(field("name")),
    )


def clean_name(name: str) -> str:
    """With its accents composed, as they are in the cleaned text and in lists of names."""
    return unicodedata.normalize("NFC", " ".join(name.replace("\0", "").split()))


def text_field(row: dict[str, Any], key: str, place: str) -> str:
    return _text(row.get(key), key, place)


def _text(value: object, key: str, place: str) -> str:
    if isinstance(value, bool | list | dict):
        raise UserError(f'{place}: "{key}" must be text, in double quotes.')
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # Data frames write the id 7 as 7.0.
    # A JSON escape can spell half a surrogate pair, which no later stage could encode.
    return "" if value is None or value != value else str(value).encode(errors="replace").decode()


def _labels(labels: object, place: str) -> dict[str, tuple[str, ...]] | None:
    if labels is None:
        return None
    if not isinstance(labels, dict):
        raise UserError(f'{place}: "labels" must map attributes to values, as in {{"birthplace": ["London"]}}.')
    result: dict[str, tuple[str, ...]] = {}
    for key, values in labels.items():
        if values is not None:
            texts = (_text(value, key, place).strip() for value in (values if isinstance(values, list) else [values]))
            attribute = attribute_name(key)
            result[attribute] = (*result.get(attribute, ()), *(unicodedata.normalize("NFC", t) for t in texts if t))
    return result


def attribute_name(label: str) -> str:
    """`Date of birth` is `dateofbirth`."""
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", label).lower())
