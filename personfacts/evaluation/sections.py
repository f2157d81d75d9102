"""A table of scores, in the one form that the terminal, scores.json and the report all show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import call
from textwrap import wrap
from typing import Any, Literal, NamedTuple

from personfacts.model import Fact
from personfacts.scoring.attributes import Answer

_LINE_WIDTH = 100

Cell = str | int | float | None
# "rejected" is a wrong value that was not reported, and "" one that has no label.
Outcome = Literal["right", "wrong", "missed", "rejected", ""]


class Case(NamedTuple):
    """One of the values behind a count. A gold value that no candidate stands for has no `fact`."""

    answer: Answer
    outcome: Outcome
    fact: Fact | None = None
    note: str = ""
    span: tuple[int, int] | None = None

    @classmethod
    def of(cls, fact: Fact, outcome: Outcome = "") -> "Case":
        return cls(Answer(fact.name, fact.page, fact.attribute, fact.value), outcome, fact)


@dataclass(frozen=True)
class Section:
    """`key` names it in scores.json. `method` says how the figures were measured. A row's first cell names the row.

    `cases` has what a count stands for, or the first of it, by the row's name and the column. A table that is not
    `printed` is too long for a terminal.
    """

    key: str
    title: str
    method: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    digits: int = 1
    cases: Mapping[tuple[Cell, str], Sequence[Case]] = field(default_factory=dict)
    printed: bool = True
    # For the columns that need other than `digits`.
    column_digits: Mapping[str, int] = field(default_factory=dict)

    def shown(self, cell: Cell, column: str = "") -> str:
        if isinstance(cell, float):
            return f"{cell:z.{self.column_digits.get(column, self.digits)}f}"
        return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell

    def is_numeric(self, column: int) -> bool:
        return column > 0 and any(isinstance(row[column], int | float) for row in self.rows)

    def as_text(self) -> str:
        lines = [list(self.columns), *(list(map(self.shown, row, self.columns)) for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.rjust if self.is_numeric(column) else str.ljust for column in range(len(widths))]
        table = ("  ".join(map(call, pads, line, widths)).rstrip() for line in lines)
        return "\n".join([self.title, *wrap(self.method, _LINE_WIDTH), *table, ""])

    def as_json(self) -> Mapping[str, object]:
        return {"title": self.title, "method": self.method, "rows": self.records()}

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]
