"""The name being searched for, split into its parts."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "jnr", "snr"})
PARTICLES = frozenset(
    {"van", "von", "de", "der", "den", "del", "della", "di", "da", "du", "la", "le", "bin", "al", "ten"}
)
_TITLES = frozenset({"dr", "prof", "professor", "mr", "mrs", "ms", "sir", "phd", "md"})
_UNACCENTED = str.maketrans("øłđıħ’ØŁĐ", "oldih'OLD")


@lru_cache(maxsize=4096)
def _plain_letter(letter: str) -> str:
    return unicodedata.normalize("NFD", letter.translate(_UNACCENTED))[0].lower()[0]


def fold(text: str) -> str:
    """Lower case without accents, one character for each of `text`, so that offsets carry over."""
    return text.lower() if text.isascii() else "".join(map(_plain_letter, text))


@dataclass(frozen=True)
class PersonName:
    """`given` and `surname` are folded words without full stops. A one-word name is a surname."""

    text: str
    given: tuple[str, ...]
    surname: str

    @classmethod
    def parse(cls, text: str) -> "PersonName":
        """Reads "Given Surname" or "Surname, Given"."""
        folded = fold(unicodedata.normalize("NFC", text))
        parts = [words for part in folded.split(",") if (words := _name_words(part))] or [[folded.strip()]]
        words = [word for part in parts[1:] + parts[:1] for word in part]
        return cls(text, tuple(words[:-1]), words[-1])

    @cached_property
    def surname_pattern(self) -> re.Pattern[str]:
        """Finds the surname in folded text. It starts with a literal, which `re` searches for quickly."""
        first, *rest = map(re.escape, self.surname.split("-"))
        return re.compile(rf"{first}(?<![^\W\d_]{first}){''.join('[- ]' + part for part in rest)}(?![^\W\d_])")


def _name_words(text: str) -> list[str]:
    words = re.sub(r"(?<=\b\w)\.(?=\w)", " ", text.replace("ph.d", "phd")).replace(".", " ").split()
    return [word for word in words if word not in SUFFIXES | _TITLES]
