"""Choosing senses in context, beside always taking the commonest.

    python benchmarks/senses.py [--split test] [--context-weight W]

The cases are WordNet's own example sentences for nouns and verbs whose senses differ in a way that matters. Each is
hidden from its gloss, and weighted so that senses count as often as they occur in WordNet's tagged texts. A choice is
right if it has the true sense's classes and trigger synonyms. Words are split into dev and test by a hash.
"""

import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing

import harness

from nlp.embeddings import DEFAULT_EMBEDDER, embed
from nlp.roles.verbs import VERBS
from nlp.senses import Sense, WordNet, choice
from personfacts.locations import cache_folder

TRIGGERS = frozenset(VERBS)


def ambiguous_words(wordnet: WordNet, split: str) -> Iterator[tuple[str, tuple[Sense, ...]]]:
    with closing(sqlite3.connect(wordnet.index())) as database:
        words = database.execute("SELECT lemma, pos FROM word GROUP BY 1, 2 HAVING sum(count) >= 10").fetchall()
    for lemma, pos in sorted(words, key=lambda word: zlib.crc32(word[0].encode()))[split == "test" :: 2]:
        senses = wordnet.senses(lemma, pos)
        if len(choice.group_readings(senses, lemma, TRIGGERS)) > 1:
            yield lemma, senses


def main() -> None:
    options = harness.options(__doc__)
    options.add_argument("--split", choices=("dev", "test"), default="test")
    options.add_argument("--context-weight", type=float, default=choice.CONTEXT_WEIGHT)
    given = options.parse_args()
    choice.CONTEXT_WEIGHT = given.context_weight

    cache = cache_folder()
    cases = words = 0
    total = commonest = in_context = 0.0
    for lemma, senses in ambiguous_words(WordNet(cache), given.split):
        words += 1
        tagged = sum(map(choice.prior, senses))
        for true in senses:
            example = next((text for text in true.examples if re.search(rf"\b{re.escape(lemma)}", text)), None)
            if example is None:
                continue
            hidden = [sense._replace(examples=tuple(e for e in sense.examples if e != example)) for sense in senses]
            groups = choice.group_readings(hidden, lemma, TRIGGERS)
            chosen = choice.best_sense(groups, embed([example], cache)[0], cache, DEFAULT_EMBEDDER)
            truth, weight = choice.reading(true, lemma, TRIGGERS), choice.prior(true) / tagged
            cases, total = cases + 1, total + weight
            commonest += weight * (choice.reading(senses[0], lemma, TRIGGERS) == truth)
            in_context += weight * (choice.reading(chosen, lemma, TRIGGERS) == truth)
    print(f"{cases} cases, {words} words: commonest {commonest / total:.1%}, in context {in_context / total:.1%}")


if __name__ == "__main__":
    main()
