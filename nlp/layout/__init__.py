"""A page's bytes to its cleaned text and blocks."""

import re

from bs4.dammit import EncodingDetector, UnicodeDammit
from w3lib.encoding import html_body_declared_encoding

from nlp.errors import UnreadablePage
from nlp.layout.builder import LayoutBuilder
from nlp.layout.markup import read_markup
from nlp.layout.model import Block, Layout, Mark

__all__ = ["Block", "Layout", "Mark", "read_layout", "read_snippet"]

MAX_PAGE_BYTES = 20 << 20
# Time and memory go by the number of blocks rather than by size.
MAX_TAGS_OR_LINES = 1_000_000
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a]")


def read_layout(content: bytes | str, is_html: bool) -> Layout:
    if len(content) > MAX_PAGE_BYTES:
        raise UnreadablePage(f"larger than the limit of {MAX_PAGE_BYTES >> 20} MB a page")
    text = content if isinstance(content, str) else _decoded(content)
    if len(_CONTROL.findall(text, 0, 4096)) > min(len(text), 4096) / 50:
        raise UnreadablePage("binary data, not text")
    if max(map(text.count, "<\n\r")) > MAX_TAGS_OR_LINES:
        raise UnreadablePage(f"larger than the limit of {MAX_TAGS_OR_LINES:,} tags or lines")
    if is_html and text.strip():
        layout = read_markup(text)
    else:
        builder = LayoutBuilder()
        builder.add_lines(text)
        layout = builder.build()
    if not layout.text:
        raise UnreadablePage("no text")
    return layout


def read_snippet(title: str, snippet: str) -> Layout:
    """A search result: its title, then a block for each passage between the engine's ellipses."""
    builder = LayoutBuilder()
    for element, passage in enumerate([title, *re.split(r"\s(?:\.\.\.|…)(?:\s|$)", snippet)]):
        builder.place = ("p" if element else "title", element, -1, -1, -1, "", -1)
        builder.add(passage)
        builder.end_block()
    layout = builder.build()
    if not layout.text:
        raise UnreadablePage("no text")
    return layout


def _decoded(content: bytes) -> str:
    if not EncodingDetector.strip_byte_order_mark(content)[0]:
        return ""  # UnicodeDammit takes an empty result for a failure, and logs it.
    # Pages often declare the wrong encoding, but bytes are hardly ever valid UTF-8 by accident.
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    # w3lib fails on bytes that end in "<meta", hence the space.
    declared = html_body_declared_encoding(content + b" ") or "cp1252"
    encodings = ["utf-8", "cp1252" if declared.startswith("utf") else declared, "cp1252", "latin-1"]
    return UnicodeDammit(content, user_encodings=encodings).unicode_markup or ""
