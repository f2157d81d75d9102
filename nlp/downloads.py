"""Fetching a resource into the cache once, however many processes ask for it at the same moment."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory


class ResourceError(Exception):
    """A model or word list is neither at hand nor to be had. The message gives the cause and the remedy."""


def cached(target: Path, build: Callable[[Path], Path]) -> Path:
    """Return `target`, first moving there what `build` makes in a scratch folder if it is missing.

    The move is atomic, so an interrupted download never passes for a finished one.
    """
    if not target.exists():
        from filelock import FileLock

        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.exists():
                with TemporaryDirectory(dir=target.parent) as scratch:
                    build(Path(scratch)).rename(target)
    return target
