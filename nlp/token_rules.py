"""A model's attribute ruler, answered from memory.

Its matcher tries every pattern on every token, which takes a sixth of the parser's time. But the patterns read only a
token's tag, its dependency and a few words, so the same few hundred cases keep coming back.
"""

import re
from typing import Any

from spacy.tokens import Doc

_READ = ("LOWER", "TAG", "DEP", "IS_SPACE")
Match = tuple[int, int, int]


def remember_matches(ruler: Any) -> None:
    """Leaves a ruler as it is if its patterns read anything else, or more than two tokens."""
    patterns = [pattern for rule in ruler.patterns for pattern in rule["patterns"]]
    tokens = [token for pattern in patterns for token in pattern]
    seconds = [token for pattern in patterns for token in pattern[1:]]
    plain = all(token.keys() <= set(_READ) and ("LOWER" not in token or _words_of(token)) for token in tokens)
    if plain and all(len(pattern) <= 2 for pattern in patterns) and all("LOWER" in token for token in seconds):
        ruler.matcher = _RememberingMatcher(ruler.matcher, _any_word_of(tokens), _any_word_of(seconds))


class _RememberingMatcher:
    def __init__(self, matcher: Any, words: re.Pattern[str], second_words: re.Pattern[str]) -> None:
        self._matcher, self._words, self._second_words = matcher, words, second_words
        self._known: dict[tuple[Any, ...], list[Match]] = {}

    def __call__(self, doc: Doc, **options: Any) -> list[Match]:
        words = [word if self._words.fullmatch(word := token.lower_) else "" for token in doc]
        tokens = [(word, *rest) for word, rest in zip(words, doc.to_array(list(_READ[1:])).tolist(), strict=True)]
        matches = []
        for end, word in enumerate(words, 1):
            start = max(end - 2, 0) if self._second_words.fullmatch(word) else end - 1
            case = tuple(tokens[start:end])
            if case not in self._known:
                found = self._matcher(doc[start:end], **options)
                self._known[case] = [match for match in found if match[2] == len(case)]
            matches += [(rule, start + first, end) for rule, first, _ in self._known[case]]
        return matches


def _words_of(token: dict[str, Any]) -> list[str]:
    """A regular expression for each word that the token's pattern accepts."""
    match token.get("LOWER"):
        case str(word):
            return [re.escape(word)]
        case {"IN": words}:
            return list(map(re.escape, words))
        case {"REGEX": expression}:
            return [f".*?(?:{expression}).*"]
    return []


def _any_word_of(tokens: list[dict[str, Any]]) -> re.Pattern[str]:
    return re.compile("|".join(sorted({word for token in tokens for word in _words_of(token)})))
