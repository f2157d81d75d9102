"""The pages of a web archive (WARC, and the text-only WET)."""

from collections.abc import Iterator
from typing import IO, Any

from personfacts.errors import UserError
from personfacts.inputs import limits
from personfacts.inputs.formats import from_response
from personfacts.model import Page, Skipped

# A crawl is full of these, and nobody wants each listed as a skipped page.
_FURNITURE = ("image/", "audio/", "video/", "font/", "css", "javascript", "json")


def read_warc(file: IO[bytes], label: str, name: str) -> Iterator[Page | Skipped]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    try:
        for record in ArchiveIterator(file):
            url = record.rec_headers.get_header("WARC-Target-URI", "")
            headers = record.http_headers or record.rec_headers
            content_type = headers.get_header("Content-Type", "")
            if (
                record.rec_type in ("response", "resource", "conversion")
                and not url.startswith(("dns:", "metadata:"))
                and not url.endswith("/robots.txt")
                and not any(kind in content_type.lower() for kind in _FURNITURE)
            ):
                try:
                    yield from_response(Page(name, url, url=url), content_type, _body(record))
                except limits.Refused as reason:
                    yield Skipped(name, url, str(reason))
    except (ArchiveLoadFailed, AttributeError):  # warcio raises the latter on a response with no address.
        raise UserError(f"{label} is damaged, or no WARC file.") from None


def _body(record: Any) -> bytes:
    if record.http_headers and (status := record.http_headers.get_statuscode()) != "200":
        raise limits.Refused(f"the server answered HTTP {status}")
    body = limits.read_page(record.content_stream())
    record.raw_stream.read(limits.PAGE_BYTES)
    if getattr(record.raw_stream, "limit", 0):
        raise limits.Refused("the web archive ends in the middle of this page")
    return body
