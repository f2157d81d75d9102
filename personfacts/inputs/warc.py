"""The pages of a web archive (WARC, and the text-only WET)."""

import logging
from collections.abc import Iterator
from typing import IO, Any

from personfacts.errors import UserError
from personfacts.inputs import limits
from personfacts.inputs.formats import from_response
from personfacts.model import Page, Skipped

# A crawl is full of these, and nobody wants each listed as a skipped page.
_FURNITURE = ("image/", "audio/", "video/", "font/", "css", "javascript", "json")
_WRONG_LENGTH = "the web archive gives a wrong length for this page"
# Its warnings quote addresses, which often hold a name.
logging.getLogger("warcio").setLevel(logging.ERROR)


class _HeaderGuard:
    """warcio would read a header line of any length, in quadratic time. `left` is None while a body is read."""

    def __init__(self, file: IO[bytes], label: str) -> None:
        self._file, self._label = file, label
        self.left: int | None = limits.WARC_HEADER_BYTES
        self.tell = file.tell

    def read(self, size: int) -> bytes:
        if self.left is not None:
            self.left -= size
            if self.left < 0:
                megabytes = limits.WARC_HEADER_BYTES // limits.MB
                raise UserError(f"{self._label} has headers larger than the limit of {megabytes} MB.")
        try:
            return self._file.read(size)
        except EOFError:  # warcio would take this for the proper end of the file.
            raise UserError(f"{self._label} is damaged or cut short. Get it again.") from None


def read_warc(file: IO[bytes], label: str, name: str) -> Iterator[Page | Skipped]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    guard = _HeaderGuard(file, label)
    records = ArchiveIterator(guard)
    # Where a record's length is wrong, warcio would print the rest of the page's line.
    records.INC_RECORD = ""
    try:
        for record in records:
            guard.left = None
            pages, errors = list(_page_in(record, name)), records.err_count
            while record.raw_stream.read(limits.MB):
                pass
            guard.left = limits.WARC_HEADER_BYTES
            records.read_to_end()
            for page in pages:
                is_cut = records.err_count > errors and isinstance(page, Page)
                yield Skipped(name, page.id, _WRONG_LENGTH) if is_cut else page  # type: ignore[union-attr]
    # warcio raises AttributeError on a response with no address, and OverflowError on an absurd length.
    except (ArchiveLoadFailed, AttributeError, OverflowError):
        raise UserError(f"{label} is damaged, or no WARC file.") from None


def _page_in(record: Any, name: str) -> Iterator[Page | Skipped]:
    url = record.rec_headers.get_header("WARC-Target-URI", "")
    content_type = (record.http_headers or record.rec_headers).get_header("Content-Type", "")
    if (
        record.rec_type in ("response", "resource", "conversion")
        and not url.startswith(("dns:", "metadata:"))
        and not url.endswith("/robots.txt")
        and not any(kind in content_type.lower() for kind in _FURNITURE)
    ):
        try:
            yield from_response(Page(name, url, url=url, name_is_assumed=bool(name)), content_type, _body(record))
        except limits.Refused as reason:
            yield Skipped(name, url, str(reason))


def _body(record: Any) -> bytes:
    if record.http_headers and (status := record.http_headers.get_statuscode()) != "200":
        raise limits.Refused(f"the server answered HTTP {status}")
    body = limits.read_page(record.content_stream())
    record.raw_stream.read(limits.PAGE_BYTES)
    if getattr(record.raw_stream, "limit", 0):
        raise limits.Refused("the web archive ends in the middle of this page")
    return body
