"""The text of a PDF."""

from dataclasses import replace

from personfacts.inputs import limits
from personfacts.model import Page, Skipped


def as_text(page: Page) -> Page | Skipped:
    """A PDF as a text page; any other page as it is. PDFium is not thread-safe: call this in a worker process."""
    if page.format != "pdf":
        return page
    try:
        return replace(page, content=_text(page.content if isinstance(page.content, bytes) else b""), format="text")
    except limits.Refused as reason:
        return Skipped(page.name, page.id, str(reason))


def _text(content: bytes) -> str:
    import pypdfium2

    sheets, length = [], 0
    try:
        with pypdfium2.PdfDocument(content) as document:
            if len(document) > limits.PDF_PAGES:
                raise limits.Refused(f"longer than the limit of {limits.PDF_PAGES:,} pages a PDF")
            for sheet in document:
                sheets.append(sheet.get_textpage().get_text_bounded())
                sheet.close()
                length += len(sheets[-1])
                if length > limits.PAGE_BYTES:
                    raise limits.too_large()
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise limits.Refused("the PDF is protected by a password" if locked else "the PDF is damaged") from None
    # PDFium puts \x02 where a word was hyphenated across lines.
    text = "\n\n".join(sheets).replace("\r\n", "\n").replace("\x02", "")
    if not text.strip():
        raise limits.Refused("the PDF holds no text: if it is a scan, run OCR on it first")
    return text
