"""Collects pieces of text into blocks, collapsing white space and keeping offsets."""

import re
import unicodedata

from nlp.layout.model import TOP, Block, Layout, Mark

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_FOOTNOTE_MARKS = re.compile(r"(?<=[^\s\d])(?:\[\d{1,3}\])+(?!\S)")
# A line at least this long that ends mid-sentence was wrapped by its author, not ended.
_WRAPPED_LINE = 55
_OPEN_ENDED = re.compile(r"(?:\b[a-z]+,?|,)$")


class LayoutBuilder:
    """`place` is that of the text that comes next."""

    def __init__(self) -> None:
        self.place = TOP
        self.length = 0
        self._pieces: list[str] = []
        self._blocks: list[Block] = []
        self._marks: list[Mark] = []
        self._block_start: int | None = None
        self._block_place = self.place
        self._line_start = 0
        self._space_due = False
        self._break_due = False

    def add(self, data: str) -> None:
        # Macs and PDFs write an accent as a character of its own, which no name or word list would match.
        data = unicodedata.normalize("NFC", _INVISIBLE.sub("", data))
        if "[" in data:
            data = _FOOTNOTE_MARKS.sub("", data)
        words = " ".join(data.split())
        if not words:
            self._space_due = self._space_due or bool(data)
            return
        if self._break_due and not self._continues_line(words):
            self.end_block()
        if self._block_start is None:
            if self._pieces:
                self._append("\n")
            self._block_start = self._line_start = self.length
            self._block_place = self.place
        elif self._space_due or self._break_due or data[0].isspace():
            self._append(" ")
            if self._break_due:
                self._line_start = self.length
        self._append(words)
        self._space_due = data[-1].isspace()
        self._break_due = False

    def add_lines(self, data: str) -> None:
        """Text whose line breaks are meant."""
        for number, line in enumerate(re.split(r"\r\n|[\r\n]", data)):
            if number:
                self.break_line()
            self.add(line)

    def break_line(self) -> None:
        if self._break_due:
            self.end_block()
        self._break_due = self._block_start is not None

    def end_block(self) -> None:
        if self._block_start is not None:
            self._blocks.append(Block(self._block_start, self.length, *self._block_place))
        self._block_start = None
        self._break_due = False

    def mark(self, start: int, kind: str, detail: str = "") -> None:
        """Marks what was added since `length` was `start`."""
        if start < self.length:
            self._marks.append(Mark(start, self.length, kind, detail))

    def build(self) -> Layout:
        self.end_block()
        text = "".join(self._pieces)
        marks = (mark._replace(start=mark.start + 1) if text[mark.start] in " \n" else mark for mark in self._marks)
        return Layout(text, tuple(self._blocks), tuple(sorted(marks)))

    def _continues_line(self, words: str) -> bool:
        if self.length - self._line_start < _WRAPPED_LINE:
            return False
        return words.split(" ", 1)[0].rstrip(",.").isalpha() and (
            words[0].islower() or bool(_OPEN_ENDED.search(self._pieces[-1][-20:]))
        )

    def _append(self, piece: str) -> None:
        self._pieces.append(piece)
        self.length += len(piece)
