"""How much input is accepted. docs/formats.md states these figures."""

from typing import IO

MB = 1024 * 1024

PAGE_BYTES = 20 * MB
# A line may hold a whole page, escaped.
LINE_CHARACTERS = 60_000_000
BLANK_LINES = 100_000
WARC_HEADER_BYTES = MB
TABLE_BYTES = 200 * MB
PDF_PAGES = 2000
ARCHIVE_DEPTH = 3
# Web pages compress about 5 to 1, and near copies under xz about 100 to 1.
ARCHIVE_RATIO = 200
# Any archive may expand this far, however small it is.
ARCHIVE_ALLOWANCE = 256 * MB


class Refused(Exception):
    """One page cannot be read. The message is the reason listed for it."""


def too_large() -> Refused:
    return Refused(f"larger than the limit of {PAGE_BYTES // MB} MB a page")


def read_page(file: IO[bytes]) -> bytes:
    content = file.read(PAGE_BYTES + 1)
    if len(content) > PAGE_BYTES:
        raise too_large()
    return content
