"""A file's text, cut into statements that keep their place and their comment."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mln.errors import MlnError, Position, Problem

# UnicodeDammit takes an empty result for a failure, and logs it.
EMPTY_FILES = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
STRING = r'"(?:[^"\\\n]|\\.)*+"'
QUOTED = STRING + "?"  # closed or not, so that a search never starts again inside it
_STRING_OR_COMMENT = re.compile(rf"{QUOTED}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_OPEN_END = re.compile(r'(?:[\^,|&({\[=]|=>|:-|[)"\]]\s+v)$')
_OPEN_START = re.compile(r"[\^,|&)}\]]|=>|<=>|:[-=]|v\s")
_WORD = re.compile(rf"{STRING}|[@#]?[\w.-]*\w|<=>|=>|:-|.", re.DOTALL)


def read_text(path: str | Path) -> str:
    try:
        content = Path(path).read_bytes()
    except (OSError, ValueError) as error:
        raise MlnError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if content in EMPTY_FILES:
        return ""
    with suppress(UnicodeDecodeError):  # spares the import below, a tenth of a short run
        return content.decode("utf-8-sig")
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


class Source:
    def __init__(self, text: str, file: str) -> None:
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.file = file
        if "\0" in self.text:
            raise MlnError(Problem("this is not text, or is UTF-16 with no byte order mark: save it as UTF-8", file))

    @classmethod
    def read(cls, path: str | Path) -> "Source":
        return cls(read_text(path), str(path))

    @cached_property
    def code(self) -> str:
        """The text with its comments blanked out, so that offsets agree."""
        if "//" not in self.text and "/*" not in self.text:
            return self.text
        return _STRING_OR_COMMENT.sub(self._blank, self.text)

    def _blank(self, match: re.Match[str]) -> str:
        found = match[0]
        if found[0] == '"':
            return found
        if found[1] == "*" and not found[2:].endswith("*/"):
            raise MlnError(self.problem(match.start(), "this comment is never closed with */", 2))
        return "\n".join(" " * len(line) for line in found.split("\n"))

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> Position:
        return Position(self.file, bisect_right(self.line_starts, offset))

    def problem(self, offset: int, message: str, length: int = 0, severity: str = "error", code: str = "") -> Problem:
        line = self.position(offset).line
        start = self.line_starts[line - 1]
        end = self.line_starts[line] - 1 if line < len(self.line_starts) else len(self.text)
        word = _WORD.match(self.text, offset, end)
        length = length or (len(word[0]) if word else 1)
        return Problem(message, self.file, line, offset - start + 1, length, self.text[start:end], severity, code)


class Statement(NamedTuple):
    source: Source
    start: int
    end: int
    comment: str

    @property
    def code(self) -> str:
        return self.source.code[self.start : self.end]

    @property
    def position(self) -> Position:
        return self.source.position(self.start)

    def problem(self, message: str, at: int | None = None, severity: str = "error", code: str = "") -> Problem:
        return self.source.problem(self.start if at is None else at, message, severity=severity, code=code)


def split_statements(source: Source, indent_continues: bool) -> Iterator[Statement]:
    """Brackets are not counted, so that one left open cannot swallow the statements after it."""
    current: Statement | None = None
    comment: list[str] = []
    first_indent, previous, offset = 0, "", 0
    for code, text in zip(source.code.split("\n"), source.text.split("\n"), strict=True):
        words = code.strip()
        if words:
            indent = len(code) - len(code.lstrip())
            end = offset + indent + len(words)
            indented = indent_continues and indent > first_indent and not text[:indent].strip()
            if current and (indented or _OPEN_END.search(previous[-12:]) or _OPEN_START.match(words)):
                current = current._replace(end=end)
            else:
                if current:
                    yield current
                beside = text[indent + len(words) :].strip()
                description = "\n".join(comment) or (beside[2:].strip() if beside.startswith("//") else "")
                current, first_indent = Statement(source, offset + indent, end, description), indent
            previous, comment = words, []
        elif text.lstrip().startswith("//"):
            comment.append(text.strip()[2:].replace("\xa0", " ").removeprefix(" "))
        else:
            comment = []
        offset += len(code) + 1
    if current:
        yield current
