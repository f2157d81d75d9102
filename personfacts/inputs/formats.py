"""Telling what a file is, from its first bytes and its name."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO, Literal

from w3lib.encoding import html_to_unicode, http_content_type_encoding

from personfacts.inputs import limits
from personfacts.inputs.archives import is_compressed
from personfacts.model import Page

Kind = Literal["html", "text", "pdf", "mhtml", "jsonl", "warc", "archive", "compressed"]

PAGE_KINDS = ("html", "text", "pdf", "mhtml")
_BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".txt", ".text", ".md", ".rst"), "text"),
    **dict.fromkeys((".mht", ".mhtml"), "mhtml"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".zip", ".tar"), "archive"),
    ".pdf": "pdf",
    ".warc": "warc",
}
_BY_MEDIA_TYPE: dict[str, Kind] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "text",
    "text/markdown": "text",
    "application/pdf": "pdf",
}
_OFFICE = (".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".odp", ".epub", ".pages")
_NO_PAGES = (".js", ".css", ".svg", ".py")
_MARKUP = re.compile(r"<(!doctype html|html|head|body|title|meta|div|p|h[1-6]|table|a href|br|ul)[\s>/=]", re.I)


def kind_of(start: bytes, path: str, *, asked_for: bool) -> Kind:
    """A file of no known kind counts as text only if the user pointed at it or it has no suffix."""
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in _OFFICE:
        raise limits.Refused(f"{suffix} files are not read: save it as HTML, text or PDF")
    if start.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")) or start[257:263] in (b"ustar\0", b"ustar "):
        return "archive"
    if is_compressed(start):
        return "compressed"
    if start.startswith(b"WARC/"):
        return "warc"
    # A byte order mark still wins. Given no charset, w3lib looks for one, and panics where the bytes end in "<meta".
    text = html_to_unicode("text/plain; charset=utf-8", start)[1].lstrip()
    if (asked_for or suffix == ".json") and re.match(r'(\[\s*)?\{\s*"', text) and suffix not in _BY_SUFFIX:
        return "jsonl"
    if suffix == ".txt" and re.match(r"<(!doctype html|html)", text, re.I):
        return "html"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if "\0" not in text and suffix not in _NO_PAGES:
        if _MARKUP.search(text):
            return "html"
        if asked_for or not suffix:
            return "text"
    raise limits.Refused("not HTML, text or PDF")


def with_content(page: Page, file: IO[bytes], kind: Kind) -> Page:
    content = limits.read_page(file)
    if kind == "mhtml":
        return _from_mhtml(page, content)
    if kind == "html" or kind == "text" or kind == "pdf":
        return replace(page, content=content, format=kind)
    raise limits.Refused("not HTML, text or PDF")


def from_response(page: Page, content_type: str, content: bytes) -> Page:
    """The page that an HTTP response holds."""
    media_type = content_type.partition(";")[0].strip().lower()
    kind = "pdf" if content.startswith(b"%PDF-") else _BY_MEDIA_TYPE.get(media_type)
    if kind is None and media_type in ("", "application/octet-stream"):
        kind = kind_of(content[:2048], "", asked_for=False)
    if kind == "pdf":
        return replace(page, content=content, format=kind)
    if kind == "html" or kind == "text":
        declared = http_content_type_encoding(content_type)
        return replace(page, content=html_to_unicode(content_type, content)[1] if declared else content, format=kind)
    raise limits.Refused(f"not HTML, text or PDF, but {media_type or 'of no stated type'}")


def _from_mhtml(page: Page, content: bytes) -> Page:
    from email import message_from_bytes

    for part in message_from_bytes(content).walk():
        body = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(body, bytes):
            located = replace(page, url=page.url or str(part.get("Content-Location", "")))
            return from_response(located, str(part["Content-Type"]), body)
    raise limits.Refused("the web archive holds no HTML")
