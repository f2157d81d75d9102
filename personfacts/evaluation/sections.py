"""A table of scores, in the one form that the terminal, scores.json and the report all show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Cell = str | int | float | None


@dataclass(frozen=True)
class Section:
    """`key` names it in scores.json. `method` says how the figures were measured. A row's first cell names the row."""

    key: str
    title: str
    method: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    digits: int = 1

    def shown(self, cell: Cell) -> str:
        if isinstance(cell, float):
            return f"{cell:.{self.digits}f}"
        return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell

    def as_text(self) -> str:
        lines = [list(self.columns), *([self.shown(cell) for cell in row] for row in self.rows)]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        table = ("  ".join([line[0].ljust(first), *map(str.rjust, line[1:], widths)]).rstrip() for line in lines)
        return "\n".join([self.title, *filter(None, [self.method]), *table, ""])

    def as_json(self) -> Mapping[str, object]:
        rows = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        return {"title": self.title, "method": self.method, "rows": rows}
