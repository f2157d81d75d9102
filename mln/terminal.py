"""What the command writes: progress on standard error, and results to a file or standard output."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from mln.errors import MlnError

_FIRST_REPORT, _ON_TERMINAL, _IN_LOG = 1.0, 0.2, 5.0  # seconds


class Reporter:
    """Silent for a short run. On a terminal it keeps to one line."""

    def __init__(self, quiet: bool) -> None:
        self.quiet, self.on_terminal = quiet, sys.stderr.isatty()
        self._start = time.monotonic()
        self._due, self._showing = _FIRST_REPORT, False

    def progress(self, done: float, note: str) -> None:
        elapsed = time.monotonic() - self._start
        if self.quiet or elapsed < self._due:
            return
        self._due, self._showing = elapsed + (_ON_TERMINAL if self.on_terminal else _IN_LOG), self.on_terminal
        line = f"{elapsed:5.1f} s {done:4.0%} {note}"
        print(f"\r\x1b[K{line[:79]}" if self.on_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._showing:
            self._showing = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def say(self, message: str) -> None:
        self.clear()
        if not self.quiet:
            print(message, file=sys.stderr)


def check_output(output: str | None, inputs: Iterable[str]) -> None:
    """Before the work is done, and so that no input is written over."""
    if not output:
        return
    path = Path(output)
    if path.is_dir() or not path.parent.is_dir():
        raise MlnError(f"cannot write {output}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}")
    if path.is_file() and any(Path(name).exists() and path.samefile(name) for name in inputs):
        raise MlnError(f"{output} is also an input: choose another name for the output")


@contextmanager
def opened(output: str | None) -> Iterator[TextIO]:
    """An earlier file stays whole until the new one is."""
    if not output:
        yield sys.stdout
        sys.stdout.flush()
        return
    path = Path(output)
    special = path.exists() and not path.is_file()
    partial = path if special else path.resolve().with_name(f".{path.name}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            yield file
        if not special:
            partial.replace(path.resolve())
    except OSError as error:
        raise MlnError(f"cannot write {output}: {error.strerror}") from None
    finally:
        if not special:
            partial.unlink(missing_ok=True)
