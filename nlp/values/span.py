"""What every finder returns, and the pattern pieces that they share."""

from typing import NamedTuple

# White space within a line: no value runs across a line break or a table cell.
SPACE = "[ \u00a0\u2009\u202f]"
DASHES = "\\-\u2010-\u2015\u2212"


class Value(NamedTuple):
    """`text[start:end]` is a value of this kind."""

    start: int
    end: int
    kind: str
    normalized: str
