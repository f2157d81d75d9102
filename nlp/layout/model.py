"""A page's cleaned text, with the layout it had."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple


class Block(NamedTuple):
    """One line of the cleaned text. Blocks split by `<br>` share an `element`; ids are -1 outside a table.

    `card` is the hCard or schema.org description of one person that it is in.
    """

    start: int
    end: int
    tag: str
    element: int
    table: int = -1
    row: int = -1
    column: int = -1
    region: str = ""
    card: int = -1


# The fields of a block after its offsets.
Place = tuple[str, int, int, int, int, str, int]
TOP: Place = ("p", 0, -1, -1, -1, "", -1)


class Mark(NamedTuple):
    """Inline markup over a span: `link` with its target, `bold`, `italic`, or `property` with its name."""

    start: int
    end: int
    kind: str
    detail: str = ""


@dataclass(frozen=True)
class Layout:
    """Offsets count code points in `text`, where blocks are separated by one newline."""

    text: str
    blocks: tuple[Block, ...]
    marks: tuple[Mark, ...] = ()

    def block_at(self, position: int) -> int:
        """The number of the block that holds this offset."""
        return bisect_left(self.blocks, (position + 1,)) - 1

    def text_of(self, block: Block) -> str:
        return self.text[block.start : block.end]
