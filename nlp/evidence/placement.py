"""What the page's layout says of a mention: its label, heading, row, link and markup."""

import re

from nlp.evidence.document import Document, Mention, Sentence, Tables
from nlp.evidence.owners import block_owners
from nlp.layout import Block, Mark
from nlp.words import FUNCTION_WORDS

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption"})
_SHORT_LINE = 40
_HEADING_REACH = 40
_YEAR = re.compile(r"\b\d{4}\b")
_LABEL_WORD = re.compile(r"[a-z]+(?:-[a-z]+)?")


def _label_words(text: str) -> set[str]:
    words = [word.replace("-", "") for word in _LABEL_WORD.findall(text.lower())]
    return {word for word in words[-4:] if word not in FUNCTION_WORDS}


class Placement:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._layout = layout = document.layout
        self._bold = {(mark.start, mark.end) for mark in layout.marks if mark.kind == "bold"}
        self._first_rows: dict[int, int] = {}
        self._headers: dict[tuple[int, int], Block] = {}
        for block in layout.blocks:
            if block.row >= 0 and (
                self._first_rows.setdefault(block.table, block.row) == block.row or block.tag == "th"
            ):
                self._headers[block.table, block.column] = block
        named = [person for person in document.targets() if "pronoun" not in person.shapes and person.first < 2]
        self._target_cards = {document.block_of(person.sentence).card for person in named} - {-1}
        self._owners = block_owners(document)

    def observe(self, sentence: Sentence, mentions: list[Mention], tables: Tables) -> None:
        block = self._document.block_of(sentence)
        places = {"prose" if sentence.is_prose else "structured", block.tag, block.region}
        if owner := self._owners.get(sentence.block):
            places.add(f"{owner}-row")
        if block.card in self._target_cards:
            places.add("target-card")
        line_label = self._label_of_line(sentence.block) if sentence.starts[0] == block.start else set()
        follows_label = self._follows_label(sentence.block)
        heading = self._heading_above(sentence.block) | self._label_over_date(sentence.block)
        marks = self._document.marks_over(sentence)
        colons = [index for index, word in enumerate(sentence.words) if word == ":"]
        for mention in mentions:
            number = mention.id
            tables["Place"].extend((number, place) for place in places if place)
            if (mention.start, mention.stop) == (block.start, block.end):
                tables["Place"].append((number, "whole-line"))
            colon = max((index for index in colons if index < mention.first), default=None)
            if colon is None:
                label = line_label if mention.first < 12 else set()
            else:
                label = _label_before(self._layout.text, sentence, colon) if mention.first - colon < 50 else set()
            if label and (mention.first - 1 == colon or (colon is None and follows_label and mention.first == 0)):
                tables["Place"].append((number, "field"))
            tables["Label"].extend((number, word) for word in label)
            tables["Heading"].extend((number, word) for word in heading)
            for mark in marks:
                if mark.start <= mention.start and mention.stop <= mark.end + 1:
                    self._observe_mark(mention, mark, tables)

    def _observe_mark(self, mention: Mention, mark: Mark, tables: Tables) -> None:
        whole = mention.start - mark.start + mark.end - mention.stop <= 1
        tables["Place"].append((mention.id, mark.kind if whole else f"in-{mark.kind}"))
        if whole and mark.kind == "property":
            tables["Property"].append((mention.id, mark.detail))
        elif whole and mark.kind == "link":
            scheme, colon, _ = mark.detail.lower().partition(":")
            tables["LinkTarget"].append((mention.id, scheme if colon and scheme.isalpha() else "relative"))

    def _label_of_line(self, number: int) -> set[str]:
        """The short line just before it, and its column's header."""
        blocks = self._layout.blocks
        block = blocks[number]
        header = self._headers.get((block.table, block.column))
        first = number
        while first and number - first < 6 and block.tag in ("td", "dd") and blocks[first - 1][2:] == block[2:]:
            first -= 1
        # The lines of one cell share the label of the cell.
        sources = [blocks[line - 1] for line in {first, number} if line]
        if header and header.row != block.row and header.start < block.start:
            sources.append(header)
        texts = [self._layout.text_of(source) for source in sources if source.end - source.start <= _SHORT_LINE]
        return set().union(*(_label_words(text) for text in texts if ":" not in text.rstrip(": ")))

    def _follows_label(self, number: int) -> bool:
        """Whether the line before is set as this one's label, rather than merely being short."""
        if not number:
            return False
        previous, block = self._layout.blocks[number - 1 : number + 1]
        first_cell = previous.column == 0 and block.column == 1 and previous.row == block.row
        return first_cell or previous.tag == "dt" or self._layout.text[previous.end - 1] == ":"

    def _label_over_date(self, number: int) -> set[str]:
        """A label may cover a date and, on the next line, a place."""
        previous = self._layout.text_of(self._layout.blocks[number - 1]) if number > 1 else ""
        return self._label_of_line(number - 1) if len(previous) <= _SHORT_LINE and _YEAR.search(previous) else set()

    def _heading_above(self, number: int) -> set[str]:
        """The nearest, and for a subheading also the one that it is under."""
        words: set[str] = set()
        below = ""
        for block in reversed(self._layout.blocks[max(number - _HEADING_REACH, 0) : number]):
            if block.end - block.start <= _SHORT_LINE:
                text = self._layout.text_of(block)
                if below:
                    if "h1" < block.tag < below:
                        return words | _label_words(text)
                elif block.tag in ("h3", "h4"):
                    words, below = _label_words(text), block.tag
                elif (
                    block.tag in _HEADINGS
                    or (block.start, block.end) in self._bold
                    or text[-1] == ":"
                    or text.isupper()
                ):
                    return _label_words(text)
        return words


def _label_before(text: str, sentence: Sentence, colon: int) -> set[str]:
    first = colon
    while (
        first and colon - first < 4 and (sentence.words[first - 1][0].isalpha() or sentence.words[first - 1] in "-.()")
    ):
        if sentence.phrases[sentence.phrase_at[first - 1]].kind in ("EMAIL", "URL", "TARGET"):
            break
        first -= 1
    return _label_words(text[sentence.starts[first] : sentence.starts[colon]])
