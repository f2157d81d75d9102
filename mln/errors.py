"""The one exception the engine raises about its input, and the problems it holds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_SHOWN_PROBLEMS = 50
_SHOWN_COLUMNS = 140


class Position(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Problem:
    """Lines and columns count from 1; 0 means that the problem has no such place."""

    message: str
    file: str = ""
    line: int = 0
    column: int = 0
    length: int = 1
    source_line: str = ""
    severity: str = "error"
    code: str = ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        heading = f"{place}: {self.severity}: {self.message}" if place else f"{self.severity}: {self.message}"
        if not self.source_line:
            return heading
        start = max(0, self.column - _SHOWN_COLUMNS + 40) if len(self.source_line) > _SHOWN_COLUMNS else 0
        shown = "".join(c if c.isprintable() else " " for c in self.source_line[start : start + _SHOWN_COLUMNS])
        indent = max(self.column - 1 - start, 0)
        return f"{heading}\n    {shown}\n    {' ' * indent}{'^' * max(1, min(self.length, len(shown) - indent))}"


class MlnError(Exception):
    """Everything that is wrong with a program, its evidence or a request, in `problems`."""

    def __init__(self, problems: str | Problem | Iterable[Problem]) -> None:
        if isinstance(problems, str):
            problems = Problem(problems)
        self.problems = (problems,) if isinstance(problems, Problem) else tuple(dict.fromkeys(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_SHOWN_PROBLEMS]]
        if len(self.problems) > _SHOWN_PROBLEMS:
            lines.append(f"... and {len(self.problems) - _SHOWN_PROBLEMS} more")
        return "\n".join(lines)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing if no known word is close."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in sorted(known) if name != word}
    close = get_close_matches(word.lower()[:100], by_lower_case, n=1, cutoff=0.7)
    return f"; did you mean {by_lower_case[close[0]]}?" if close else ""
