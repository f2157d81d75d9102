"""Tells prose from structured text, with a linear SVM.

`benchmarks/fragments.py` trains and measures it, and prints `WEIGHTS`.
"""

import re
from math import log

from nlp.words import FUNCTION_WORDS

_WORD = re.compile(r"[^\W_]+")
_AUXILIARIES = frozenset(
    [
        "is",
        "are",
        "was",
        "were",
        "am",
        "has",
        "have",
        "had",
        "will",
        "would",
        "can",
        "could",
        "do",
        "does",
        "did",
        "been",
    ]
)
_PRONOUNS = frozenset(["i", "he", "she", "it", "we", "you", "they", "who"])

WEIGHTS = (-1.43, 0.4, -0.16, -1.3, 0.19, 1.06, 0.99, 0.44, 0.36, -0.11)


def features(text: str) -> tuple[float, ...]:
    words = _WORD.findall(text)
    count = len(words) or 1
    lowered = [word.lower() for word in words]
    return (
        1.0,
        log(count),
        sum(word[0].isupper() for word in words) / count,
        sum(word[0].isdigit() for word in words) / count,
        sum(word in FUNCTION_WORDS for word in lowered) / count,
        float(not _AUXILIARIES.isdisjoint(lowered)),
        float(not _PRONOUNS.isdisjoint(lowered)),
        float(any(word.endswith("ed") and word.islower() for word in words)),
        float(text.rstrip("\"') ").endswith((".", "!", "?"))),
        float(":" in text),
    )


def is_prose(text: str) -> bool:
    return sum(weight * value for weight, value in zip(WEIGHTS, features(text), strict=True)) > 0
