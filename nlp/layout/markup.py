"""HTML to blocks. It reads parser events rather than a tree, as old pages leave thousands of elements open."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lxml import etree

from nlp.errors import UnreadablePage
from nlp.layout.builder import LayoutBuilder
from nlp.layout.linked_data import person_properties
from nlp.layout.model import Layout, Place

MAX_DEPTH = 50_000
_FOOTNOTE = -2
_HIDDEN = frozenset({"script", "style", "select", "textarea", "template", "svg", "iframe", "xml"})
# Elements that say what kind of text they hold; the other block elements only end a line.
_KINDS = {"title", "li", "td", "th", "dt", "dd", "address", "caption", "figcaption"} | {f"h{n}" for n in range(1, 7)}
_BLOCKS = _KINDS | {
    *("p", "div", "table", "tr", "ul", "ol", "dl", "pre", "blockquote", "center", "form", "hr", "body", "option"),
    *("section", "article", "header", "footer", "nav", "aside", "main", "figure", "fieldset", "summary", "button"),
}
_INLINE = {"b": "bold", "strong": "bold", "big": "bold", "i": "italic", "em": "italic", "cite": "italic"}
_REGION = re.compile(r"\b(footer|nav|menu|sidebar|infobox)")
_CARD = re.compile(r"\b(?:vcard|h-card)\b|schema\.org/Person")
_CARD_CLASS = re.compile(r"(?:^|\s)(?:p-|u-|dt-)?(bday|org|role|job-title|title|tel|email|url|nickname|fn)(?:\s|$)")


class _Open(NamedTuple):
    start: int
    marks: list[tuple[str, str]]
    # Only for an element that is a block.
    outer_place: Place | None


class _Reader:
    """The target that lxml's parser calls."""

    def __init__(self) -> None:
        self._builder = LayoutBuilder()
        self._open: list[_Open] = []
        self._hidden = 0
        self._preformatted = 0
        self._elements = 0
        self._columns: dict[int, int] = {}
        self._linked_data: list[list[str]] = []
        self._in_linked_data = False
        # Where the open superscript starts; -1 outside one, and `_FOOTNOTE` in a mark such as "[1]", which is left out.
        self._superscript = -1

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) >= MAX_DEPTH:
            raise UnreadablePage(f"nested deeper than the limit of {MAX_DEPTH:,} elements")
        builder = self._builder
        marks = self._marks_of(tag, attributes) if attributes or tag in _INLINE else []
        is_card = bool(attributes and _CARD.search(attributes.get("itemtype") or attributes.get("class", "")))
        is_block = tag in _BLOCKS or (is_card and tag not in _HIDDEN)
        self._open.append(_Open(builder.length, marks, builder.place if is_block else None))
        if is_block:
            self._superscript = -1
            builder.end_block()
            builder.place = self._place_of(tag, attributes, is_card)
            self._preformatted += tag == "pre"
        elif tag == "br":
            builder.break_line()
        elif tag == "sup":
            self._superscript = builder.length
        elif tag in _HIDDEN:
            self._hidden += 1
            if attributes.get("type") == "application/ld+json":
                self._in_linked_data = True
                self._linked_data.append([])

    def end(self, tag: str) -> None:
        if not self._open:
            return
        opened = self._open.pop()
        for kind, detail in opened.marks:
            self._builder.mark(opened.start, kind, detail)
        if opened.outer_place:
            self._builder.end_block()
            self._builder.place = opened.outer_place
            self._preformatted -= tag == "pre"
        elif tag == "sup":
            self._superscript = -1
        elif tag in _HIDDEN:
            self._hidden -= 1
            self._in_linked_data = False

    def data(self, data: str) -> None:
        if self._in_linked_data:
            self._linked_data[-1].append(data)
        elif self._hidden or self._superscript == _FOOTNOTE:
            return
        elif self._superscript == self._builder.length and data.lstrip().startswith("["):
            self._superscript = _FOOTNOTE
        elif self._preformatted:
            self._builder.add_lines(data)
        else:
            self._builder.add(data)

    def close(self) -> Layout:
        builder = self._builder
        for script in self._linked_data:
            for properties in person_properties("".join(script)):
                self._elements += 1
                builder.place = ("data", self._elements, -1, -1, -1, "", self._elements)
                for name, value in properties:
                    builder.end_block()
                    start = builder.length
                    builder.add(value)
                    builder.mark(start, "property", name.lower())
        return builder.build()

    def _place_of(self, tag: str, attributes: Mapping[str, str], is_card: bool) -> Place:
        kind, _, table, row, column, region, card = self._builder.place
        self._elements += 1
        if tag == "table":
            table = self._elements
        elif tag == "tr":
            row = self._elements
        elif tag in ("td", "th"):
            column = self._columns[row] = self._columns.get(row, -1) + 1
        if found := _REGION.search(f"{tag} {attributes.get('class', '')} {attributes.get('id', '')}".lower()):
            region = "nav" if found[1] == "menu" else found[1]
        return (
            (tag if tag in _KINDS else kind),
            self._elements,
            table,
            row,
            column,
            region,
            self._elements if is_card else card,
        )

    def _marks_of(self, tag: str, attributes: Mapping[str, str]) -> list[tuple[str, str]]:
        marks = [(_INLINE[tag], "")] if tag in _INLINE else []
        if tag == "a" and (target := attributes.get("href")):
            marks.append(("link", target.strip()))
        if name := attributes.get("itemprop"):
            marks.append(("property", name.lower()))
        elif self._builder.place[-1] >= 0 and (found := _CARD_CLASS.search(attributes.get("class", ""))):
            marks.append(("property", found[1]))
        return marks


def read_markup(markup: str) -> Layout:
    reader: Any = _Reader()
    parser = etree.HTMLParser(target=reader, huge_tree=True, no_network=True)  # type: ignore[call-arg]
    parser.feed(markup.replace("\x00", ""))
    layout: Any = parser.close()
    return layout
