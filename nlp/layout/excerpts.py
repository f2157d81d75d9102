"""The parts of a long page around some places in it, as a page of their own."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable

from nlp.layout.model import Block, Layout, Mark

_OPENING = 400
_REACH = 800


class Excerpts:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._starts = [block.start for block in layout.blocks]
        self._first_rows: defaultdict[int, list[Block]] = defaultdict(list)
        for block in layout.blocks:
            row = self._first_rows[block.table]
            if block.row >= 0 and block.end - block.start < _OPENING and (not row or row[0].row == block.row):
                row.append(block)

    def around(self, positions: Iterable[int]) -> Layout:
        """It keeps the page's opening and its tables' first rows, which say what the page and the cells are."""
        spans = [(0, _OPENING), *((at - _REACH, at + _REACH) for at in positions)]
        tables = {block.table for span in spans for block in self._blocks_over(*span)}
        spans += [(block.start, block.end) for table in tables for block in self._first_rows[table]]
        lines: list[str] = []
        blocks: list[Block] = []
        marks: list[Mark] = []
        for low, high in _merged(spans):
            for block in self._blocks_over(low, high):
                start, end = self._whole_words(block, low, high)
                if start < end:
                    shift = (blocks[-1].end + 1 if blocks else 0) - start
                    lines.append(self._layout.text[start:end])
                    blocks.append(block._replace(start=start + shift, end=end + shift))
                    marks += [m._replace(start=m.start + shift, end=m.end + shift) for m in self._marks_in(start, end)]
        return Layout("\n".join(lines), tuple(blocks), tuple(marks))

    def _blocks_over(self, low: int, high: int) -> tuple[Block, ...]:
        return self._layout.blocks[max(bisect_right(self._starts, low) - 1, 0) : bisect_left(self._starts, high)]

    def _whole_words(self, block: Block, low: int, high: int) -> tuple[int, int]:
        text = self._layout.text
        start = block.start if low <= block.start else text.find(" ", low, block.end) + 1 or block.end
        return start, block.end if block.end <= high else text.rfind(" ", start, high)

    def _marks_in(self, start: int, end: int) -> Iterable[Mark]:
        marks = self._layout.marks
        return (mark for mark in marks[bisect_left(marks, (start,)) : bisect_left(marks, (end,))] if mark.end <= end)


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(spans):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return merged
