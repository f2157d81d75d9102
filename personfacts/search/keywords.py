"""Which words tell the snippets of one category from the rest, and so belong in a query for it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from math import log, sqrt

from nlp.names import fold
from personfacts.training.privacy import LEAST_NAMES

# From the snippets with the word in the category, with it in all, and the numbers of snippets in each.
Score = Callable[[int, int, int, int], float]

_WORD = re.compile(r"[^\W\d_]{2,}")


def tf_idf(inside: int, anywhere: int, _category: int, total: int) -> float:
    """Equation 1 of Gu and others. It favours rare words, whether or not they keep to the category."""
    return (1 + log(inside)) * log(1 + total / anywhere)


def contrast(inside: int, anywhere: int, category: int, total: int) -> float:
    """The word's log-odds in the category against the others, in standard errors."""
    outside = anywhere - inside
    cells = [count + 0.5 for count in (inside, category - inside, outside, total - category - outside)]
    return log(cells[0] * cells[3] / (cells[1] * cells[2])) / sqrt(sum(1 / cell for cell in cells))


class KeywordCounts:
    """`snippets` holds (category, name, text). No word of a name is ever a keyword, nor one seen under few names."""

    def __init__(self, snippets: Iterable[tuple[str, str, str]]) -> None:
        self._sizes: Counter[str] = Counter()
        self._inside: dict[str, Counter[str]] = {}
        by_name: dict[str, set[str]] = {}
        for category, name, text in snippets:
            words = set(_WORD.findall(fold(text)))
            self._sizes[category] += 1
            self._inside.setdefault(category, Counter()).update(words)
            by_name.setdefault(name, set()).update(words)
        self._anywhere: Counter[str] = sum(self._inside.values(), Counter())
        names = Counter(word for words in by_name.values() for word in words)
        private = {word for name in by_name for word in _WORD.findall(fold(name))}
        self._general = {word for word, count in names.items() if count >= LEAST_NAMES} - private

    def ranked(self, score: Score = contrast) -> Mapping[str, list[str]]:
        """Each category's words, the most telling first."""
        return {category: self._ranked(category, score) for category in sorted(self._inside)}

    def _ranked(self, category: str, score: Score) -> list[str]:
        sizes = self._sizes[category], self._sizes.total()
        counts = self._inside[category]
        words = self._general.intersection(counts)
        return sorted(words, key=lambda word: (-score(counts[word], self._anywhere[word], *sizes), word))
