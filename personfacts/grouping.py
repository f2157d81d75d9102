"""Brings each name's pages together, in an order that does not depend on the input's."""

import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from typing import NamedTuple, TypeVar

from personfacts.model import Page, Skipped

Item = TypeVar("Item")


class Sorted(NamedTuple):
    total: int
    items: Iterator[Page | Skipped]


@contextmanager
def sorted_by_name(items: Iterable[Page | Skipped]) -> Iterator[Sorted]:
    """The items by name and id. They wait in a temporary database, which SQLite moves to disk as it grows."""
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE item (name TEXT, id TEXT, pickled BLOB)")
        rows = ((item.name, item.id if isinstance(item, Page) else item.page, pickle.dumps(item)) for item in items)
        total = database.executemany("INSERT INTO item VALUES (?, ?, ?)", rows).rowcount
        database.execute("CREATE INDEX by_name ON item (name, length(id), id)")
        ordered = database.execute("SELECT pickled FROM item ORDER BY name, length(id), id")
        yield Sorted(total, (pickle.loads(pickled) for (pickled,) in ordered))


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
