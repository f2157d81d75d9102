"""Word lists, and finding their entries among tokens.

Entries and tokens are both cut into pieces (runs of letters and digits, and single marks), so a match does not depend
on where the tokenizer happened to split "Ph.D." or "vice-president". Hyphens and accents are ignored.
"""

from __future__ import annotations

import functools
import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from nlp.downloads import ResourceError

_NICKNAMES = "nickname"
_PIECE = re.compile(r"\w+|[^\w \t\-\u2010]")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_ACCENT = re.compile("[\u0300-\u036f]")

Pieces = tuple[str, ...]


class Lexicon:
    """Named lists of entries. A word in lower case matches any case; one with a capital, itself or all capitals."""

    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        self.lists = {name: tuple(entries) for name, entries in sorted(lists.items())}
        self.digest = hashlib.sha256(repr(self.lists).encode()).hexdigest()

    @classmethod
    def load(cls, folder: Path) -> Lexicon:
        """Read every .txt file under `folder`. A list is named by its path there: `degree`, `seeds/award`."""
        if not folder.is_dir():
            raise ResourceError(f"{folder} is not a folder. Give the folder that holds the word lists.")
        files = (path for path in folder.rglob("[!.]*") if path.suffix.lower() == ".txt")
        return cls({path.relative_to(folder).with_suffix("").as_posix(): _read(path) for path in files})

    def match(self, words: Sequence[str], any_case: bool = False) -> list[tuple[int, int, str]]:
        """All matches, overlapping too, as (first, last exclusive, list). `any_case` is for lower-cased text."""
        index = self._index
        keys = [_key(word) for word in words]
        matches: list[tuple[int, int, str]] = []
        for first, key in enumerate(keys):
            end = first + 1
            while (entries := index.get(key)) is not None:
                if entries and keys[end - 1]:
                    written = [piece for word in words[first:end] for piece in _pieces(word)]
                    names = {name for name, pieces in entries if any_case or _has_case_of(pieces, written)}
                    matches += ((first, end, name) for name in sorted(names))
                if end == len(keys):
                    break
                key += keys[end]
                end += 1
        return matches

    def lists_of(self, phrase: str, any_case: bool = False) -> set[str]:
        """The lists that hold this whole phrase."""
        return {name for _, _, name in self.match([phrase], any_case)}

    def nicknames(self, given: str) -> frozenset[str]:
        """In lower case, the short forms of a given name, and the names it is a short form of."""
        return frozenset(self._nicknames.get(given.lower(), ()))

    @functools.cached_property
    def _index(self) -> dict[str, list[tuple[str, Pieces]]]:
        """The entries under their keys, and an empty list under each key that only starts an entry."""
        index: dict[str, list[tuple[str, Pieces]]] = {}
        for name, entries in self.lists.items():
            for entry in entries if name != _NICKNAMES else ():
                for pieces in _spellings(entry):
                    key = ""
                    for piece in pieces:
                        key += piece.lower() + " "
                        index.setdefault(key, [])
                    if key:
                        index[key].append((name, pieces))
        return index

    @functools.cached_property
    def _nicknames(self) -> dict[str, set[str]]:
        related = defaultdict(set)
        for line in self.lists.get(_NICKNAMES, ()):
            names = re.findall(r"\w+", line.lower())
            for short in names[1:]:
                related[names[0]].add(short)
                related[short].add(names[0])
        return related


def _read(path: Path) -> list[str]:
    from w3lib.encoding import read_bom

    content = path.read_bytes()
    encoding, mark = read_bom(content)
    try:
        text = content.removeprefix(mark or b"").decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise ResourceError(f"The encoding of the word list {path} cannot be told. Save it as UTF-8.")
    entries = (" ".join(_COMMENT.sub("", line).split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return [entry for entry in entries if entry]


def _spellings(entry: str) -> Iterator[Pieces]:
    """ "Ph.D." is also "Ph.D" and "PhD", and "co-founder" also "cofounder". "Mass." needs its full stop."""
    yield _pieces(entry)
    if "-" in entry:
        yield _pieces(entry.replace("-", ""))
    if "." in entry[:-1]:
        bare = entry.replace(".", "")
        for spelling in {entry.removesuffix("."), bare}:
            yield _pieces(spelling)


@functools.lru_cache(1 << 16)
def _pieces(word: str) -> Pieces:
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFKD", word)).replace("’", "'")
    return tuple(_PIECE.findall(word.replace("&", " and ")))


@functools.lru_cache(1 << 16)
def _key(word: str) -> str:
    return "".join(piece.lower() + " " for piece in _pieces(word))


def _has_case_of(entry: Pieces, written: Sequence[str]) -> bool:
    return all(want.islower() or have in (want, want.upper()) for want, have in zip(entry, written, strict=True))
