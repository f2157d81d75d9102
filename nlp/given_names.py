"""How often a given name is borne by women and by men, from the public records that nomquamgender collects."""

import mmap
import re
from bisect import bisect_left
from functools import cache
from importlib.util import find_spec
from math import log
from pathlib import Path

_ENTRY = re.compile(rb', "([^"]*)": \[\d+, (\d+), ([\d.]+)')
# However many bearers the records have, other countries and times may differ.
_MOST_BEARERS = 200


def female_log_odds(name: str) -> float | None:
    """`name` is in lower case and without accents. None if the records lack it."""
    records, wanted = _records(), name.encode()

    def name_after(offset: int) -> bytes:
        return entry[1] if (entry := _ENTRY.search(records, offset)) else b"\xff"

    entry = _ENTRY.search(records, bisect_left(range(len(records)), wanted, key=name_after))
    if not entry or entry[1] != wanted:
        return None
    bearers = min(int(entry[2]), _MOST_BEARERS)
    women = float(entry[3]) * bearers
    return log((women + 1) / (bearers - women + 1))


@cache
def _records() -> mmap.mmap:
    """The file is sorted, so it is searched where it lies. Importing the package would take seconds to load it."""
    package = find_spec("nomquamgender")
    assert package and package.origin
    with Path(package.origin).with_name("name_data.json").open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
