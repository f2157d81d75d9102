"""A list of people who must appear in no output."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from nlp.names import PARTICLES, PersonName, fold
from personfacts.inputs.names import read_names
from personfacts.model import CleanPage, Fact

MASK = "█"
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
_BEFORE_DOMAIN = re.compile(r"\d* ?(?:@|[\[({]at\b)", re.IGNORECASE)
_MIDDLE_WORDS = 2
_WIDEST_GAP = 3


class Suppression:
    """Errs towards removing: namesakes go too, as do spellings with initials, middle names or the surname first."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        # By the last word of the surname: the first given name, and the other words of the name.
        self._people: dict[str, list[tuple[str, frozenset[str]]]] = defaultdict(list)
        # As addresses run a name together: "norahalvick" anywhere, and "nhalvick" where it is an account's name.
        # Each with the words of the names that it may stand for.
        self._joined: dict[str, set[str]] = defaultdict(set)
        self._accounts: dict[str, set[str]] = defaultdict(set)
        for name in map(PersonName.parse, names):
            if words := _words(" ".join([*name.given, name.surname])):
                self._people[words[-1]].append((words[0] if len(words) > 1 else "", frozenset(words[1:-1])))
            if len(words) > 1:
                for joined in ("".join(words), words[0] + words[-1]):
                    self._joined[joined].update(words)
                self._accounts[words[0][0] + words[-1]].update(words)

    def __bool__(self) -> bool:
        return bool(self._people)

    @classmethod
    def read(cls, path: Path | str) -> "Suppression":
        return cls(person.name for person in read_names(path, may_be_empty=True))

    def covers(self, text: str) -> bool:
        """Whether a name, value, page id or address names a listed person."""
        return any(self._mentions(unquote(text)))

    def mask(self, text: str, target: str = "") -> str:
        """The text at the same length, with each mention blacked out.

        So is any single word of a name that the text mentions, unless the `target`'s name has that word too.
        """
        characters, parts = list(text), set[str]()
        for start, end, words in self._mentions(text):
            characters[start:end] = MASK * (end - start)
            parts.update(word for word in words if len(word) > 1)
        parts -= {*_words(target), *PARTICLES}
        for word in _WORD.finditer(text) if parts else ():
            # In lower case, "price" is no surname.
            if _plain(word[0]) in parts and (not word[0].islower() or _is_account(text, word)):
                characters[word.start() : word.end()] = MASK * len(word[0])
        return "".join(characters)

    def redact(self, page: CleanPage, facts: Iterable[Fact]) -> tuple[CleanPage, list[Fact]]:
        """Someone else's page without the listed people: masked in its text, and dropped as values."""
        text = self.mask(page.text, page.name)
        kept = [
            fact
            for fact in facts
            if not self.covers(fact.value)
            and (fact.start is None or text[fact.start : fact.end] == page.text[fact.start : fact.end])
        ]
        return replace(page, text=text, url="" if self.covers(page.url) else page.url), kept

    def _mentions(self, text: str) -> Iterator[tuple[int, int, set[str]]]:
        """Each one's start and end, and the words of the listed name."""
        matches = list(_WORD.finditer(text)) if self._people else []
        words = [_plain(match[0]) for match in matches]
        for at, word in enumerate(words):
            if word in self._joined:
                yield *matches[at].span(), self._joined[word]
            elif word in self._accounts and _is_account(text, matches[at]):
                yield *matches[at].span(), self._accounts[word]
            for given, others in self._people.get(word, ()):
                if not given:
                    yield *matches[at].span(), {word}
                    continue
                for step in (-1, 1):
                    if (end := _find_given(given, others, text, matches, words, at, step)) is not None:
                        yield matches[min(at, end)].start(), matches[max(at, end)].end(), {given, *others, word}


def _find_given(
    given: str, others: frozenset[str], text: str, matches: list[re.Match[str]], words: list[str], at: int, step: int
) -> int | None:
    """Walk from the surname at `at` to the given name or its initial. Unlisted middle names may only come before."""
    spare = _MIDDLE_WORDS if step < 0 else 0
    for index in range(at + step, at + step * (len(others) + _MIDDLE_WORDS + 2), step):
        if not 0 <= index < len(words):
            break
        left = min(index, index - step)
        word, is_capital = words[index], matches[index][0][0].isupper()
        if len("".join(text[matches[left].end() : matches[left + 1].start()].split())) > _WIDEST_GAP:
            break
        is_initial = len(word) == 1 and text.startswith((".", "_"), matches[index].end())
        if word == given or (word[0] == given[0] and (is_capital or is_initial) and 1 in (len(word), len(given))):
            return index
        if word not in others:
            spare -= 1
            if spare < 0 or not (is_capital or len(word) == 1):
                break
    return None


def _is_account(text: str, word: re.Match[str]) -> bool:
    return text.endswith("~", 0, word.start()) or bool(_BEFORE_DOMAIN.match(text, word.end()))


def _plain(word: str) -> str:
    return word.lower() if word.isascii() else fold(unicodedata.normalize("NFC", word))


def _words(text: str) -> list[str]:
    return [_plain(word) for word in _WORD.findall(text)]
