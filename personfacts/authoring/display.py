"""Text for a terminal. Colour is left out where the output is not one, or where NO_COLOR is set."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mln.errors import Position
from personfacts import locations

_WIDEST = 120
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}


class Styled(str):
    """Text with one style, whose length is that of the text alone."""

    style = ""


def styled(text: object, style: str) -> Styled:
    result = Styled(plain(str(text)))
    result.style = style
    return result


def painted(text: str, padded: str | None = None) -> str:
    """With its colour codes, if it has a style."""
    padded = text if padded is None else padded
    if not getattr(text, "style", "") or os.environ.get("NO_COLOR") or not sys.stdout.isatty():
        return str(padded)
    return f"\x1b[{_CODES[getattr(text, 'style', '')]}m{padded}\x1b[0m"


def bold(text: object) -> str:
    return painted(styled(text, "bold"))


def dim(text: object) -> str:
    return painted(styled(text, "dim"))


def plain(text: str) -> str:
    """On one line, and with nothing from a page that a terminal would take for a command."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def quoted(value: object) -> str:
    return f'"{plain(value)}"' if isinstance(value, str) else str(value)


def signed(number: float, digits: int = 2) -> Styled:
    number = round(number, digits) + 0.0
    return styled(f"{number:+.{digits}f}", "green" if number > 0 else "red" if number < 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def short_path(file: str | Path) -> str:
    """From the working folder if it is under that, else from the installed package if it is under that."""
    path = Path(file)
    roots = (Path.cwd(), locations.RULES.parent)
    return next((str(path.relative_to(root)) for root in roots if path.is_relative_to(root)), str(path))


def place(position: Position) -> Styled:
    return styled(f"{short_path(position.file)}:{position.line}", "dim")


def table(rows: Sequence[Sequence[str]], alignment: str, indent: str = "  ") -> Iterator[str]:
    """`alignment` has < or > for each column. A row of one cell is a note under the last of the leading columns."""
    full = [row for row in rows if len(row) > 1]
    widths = [max((len(row[column]) for row in full), default=0) for column in range(len(alignment))]
    for row in rows:
        if len(row) == 1:
            yield indent + " " * (widths[0] + 4) + painted(row[0])
            continue
        cells = (
            painted(c, f"{c:{side}{width}}") for c, side, width in zip(row, alignment, widths, strict=True) if width
        )
        yield (indent + "  ".join(cells)).rstrip()


def flowed(items: Iterable[str], indent: str = "  ", separator: str = "  ") -> Iterator[str]:
    """As many whole items on each line as fit."""
    width, line = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST), ""
    for item in items:
        if line and len(indent + line + separator + item) > width:
            yield indent + line
            line = ""
        line += separator + item if line else item
    if line:
        yield indent + line


def show(lines: Iterable[str]) -> None:
    print("".join(f"{line}\n" for line in lines), end="", flush=True)
