"""The senses of English nouns and verbs."""

import hashlib
import sqlite3
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nlp.downloads import cached
from nlp.senses import building

_FORMAT = 1
_QUERY = """SELECT name, count, definition, synonyms, classes, examples, within
    FROM word JOIN sense ON sense = id WHERE lemma = ? AND pos = ? ORDER BY rank"""


class Sense(NamedTuple):
    name: str  # as nltk has it: "chemist.n.01"
    frequency: int  # how often WordNet's tagged texts use the word in this sense
    definition: str
    synonyms: tuple[str, ...]  # the word itself among them
    classes: tuple[str, ...]  # keys of `building.CLASSES`
    examples: tuple[str, ...]
    within: tuple[str, ...]  # for a place, the names of those that contain it


class WordNet:
    """WordNet 3.0, indexed into `cache` on first use. It holds no open file, so it can go to another process."""

    def __init__(self, cache: Path) -> None:
        self.cache = cache
        version = hashlib.sha256(repr((_FORMAT, building.CLASSES)).encode()).hexdigest()[:8]
        self._path = cache / "models" / f"wordnet-{version}.sqlite"

    def index(self) -> Path:
        """The database, built now if it is missing."""
        return cached(self._path, building.build)

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """The senses of a "NOUN" or "VERB", commonest first; none for an unknown word or another part of speech."""
        rows = _open(self._path).execute(_QUERY, (lemma.lower(), pos)).fetchall()
        return tuple(Sense(*row[:3], *(tuple(cell.split("\t")) if cell else () for cell in row[3:])) for row in rows)


@cache
def _open(path: Path) -> sqlite3.Connection:
    """The index never changes, so it needs no locks and any thread may read it."""
    address = cached(path, building.build).resolve().as_uri()
    return sqlite3.connect(f"{address}?immutable=1", uri=True, check_same_thread=False)
