"""Streams on disk, sorted and cut into groups in ways that do not depend on the input's order."""

import pickle
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from typing import Generic, NamedTuple, Self, TypeVar

from personfacts.errors import UserError

Item = TypeVar("Item")


class Sorted(NamedTuple, Generic[Item]):
    total: int
    # Whether some items have no name.
    has_unnamed: bool
    items: Iterator[Item]


@contextmanager
def sorted_by_name(items: Iterable[Item], key: Callable[[Item], tuple[str, str]]) -> Iterator[Sorted[Item]]:
    """The items by the name and id that `key` gives. They wait in a database that SQLite moves to disk as it grows."""
    with closing(sqlite3.connect("")) as database:
        try:
            database.execute("CREATE TABLE item (name TEXT, id TEXT, pickled BLOB)")
            database.execute("CREATE INDEX by_name ON item (name, length(id), id)")
            rows = ((*key(item), pickle.dumps(item)) for item in items)
            total = database.executemany("INSERT INTO item VALUES (?, ?, ?)", rows).rowcount
            database.commit()
        except sqlite3.OperationalError as error:
            raise _no_room(error) from None
        has_unnamed = bool(database.execute("SELECT 1 FROM item WHERE name = '' LIMIT 1").fetchall())
        ordered = database.execute("SELECT pickled FROM item ORDER BY name, length(id), id")
        yield Sorted(total, has_unnamed, (pickle.loads(pickled) for (pickled,) in ordered))


class Spool(Generic[Item]):
    """Items that wait for a later step, in a temporary file that not even `kill -9` leaves behind."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(1 << 22)  # noqa: SIM115
        self._parts = self.total = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._file.close()

    def extend(self, items: Sequence[Item]) -> None:
        try:
            pickle.dump(items, self._file)
            self._file.flush()
        except OSError as error:
            raise _no_room(error.strerror) from None
        self._parts += 1
        self.total += len(items)

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        for _ in range(self._parts):
            yield from pickle.load(self._file)


def _no_room(cause: object) -> UserError:
    return UserError(
        f"Cannot write a temporary file: {cause}. Free some space, or set TMPDIR to a larger disk. "
        "The same command then goes on from where this one stopped."
    )


def in_groups(items: Iterable[Item], size: Callable[[Item], float], enough: float) -> Iterator[list[Item]]:
    """Consecutive items, a group closing once their sizes add up to `enough`."""
    group: list[Item] = []
    total = 0.0
    for item in items:
        group.append(item)
        total += size(item)
        if total >= enough:
            yield group
            group, total = [], 0.0
    if group:
        yield group


def runs_of(items: Iterable[Item], name: Callable[[Item], str], most: int) -> Iterator[Sequence[Item]]:
    """Each name's items, cut into fixed groups where there are more than `most`."""
    for _, run in groupby(items, name):
        yield from in_groups(run, lambda _: 1, most)
