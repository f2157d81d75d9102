"""Choosing a word's sense from how common each is and how near its gloss lies to the sentence."""

import functools
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nlp.embeddings import DEFAULT_EMBEDDER, Vectors, embed
from nlp.senses.inventory import Sense, WordNet

# Log odds for each unit of cosine between sentence and gloss.
CONTEXT_WEIGHT = 12.0
# A reading with this share of a word's uses is taken without looking at the sentence.
DOMINANT_SHARE = 0.85
_MOST_SENSES = 8
_CONTEXT_WORDS = 12


class Use(NamedTuple):
    """A word in a sentence: `token` as it is written there, and `pos` as spaCy's "NOUN" or "VERB"."""

    sentence: str
    token: str
    lemma: str
    pos: str


def choose_senses(
    wordnet: WordNet, uses: Sequence[Use], triggers: Collection[str] = (), model: str = DEFAULT_EMBEDDER
) -> list[Sense | None]:
    """The sense of each use, or None for a word that WordNet lacks.

    Embedding is costly, so a sentence is read only if the likely senses differ in a way that matters: in their classes,
    or in which of `triggers` (the words that rules ask for synonyms of) they are synonyms of.
    """
    trigger_set = frozenset(triggers)
    readings = functools.cache(lambda lemma, pos: group_readings(wordnet.senses(lemma, pos), lemma, trigger_set))
    chosen: list[Sense | None] = []
    for use in uses:
        groups = readings(use.lemma, use.pos)
        if len(groups) > 1:
            chosen.append(best_sense(groups, _vector(_context(use), wordnet.cache, model), wordnet.cache, model))
        else:
            chosen.append(groups[0][0] if groups else None)
    return chosen


def reading(sense: Sense, lemma: str, triggers: frozenset[str]) -> tuple[tuple[str, ...], frozenset[str]]:
    """All that a rule can tell of a sense."""
    return sense.classes, triggers.intersection(sense.synonyms) - {lemma}


def group_readings(senses: Sequence[Sense], lemma: str, triggers: frozenset[str]) -> list[list[Sense]]:
    """The commoner senses, grouped by reading; only the commonest group if it dominates."""
    groups = defaultdict(list)
    for sense in senses[:_MOST_SENSES]:
        groups[reading(sense, lemma, triggers)].append(sense)
    total = sum(map(prior, senses[:_MOST_SENSES]))
    dominant = [group for group in groups.values() if sum(map(prior, group)) >= DOMINANT_SHARE * total]
    return dominant or list(groups.values())


def best_sense(groups: list[list[Sense]], context: Vectors, cache: Path, model: str) -> Sense:
    """The likeliest sense of the likeliest reading."""

    def odds(sense: Sense) -> float:
        return prior(sense) * float(np.exp(CONTEXT_WEIGHT * (_vector(_gloss(sense), cache, model) @ context)))

    return max(max(groups, key=lambda group: sum(map(odds, group))), key=odds)


def prior(sense: Sense) -> float:
    return sense.frequency + 0.5


def _gloss(sense: Sense) -> str:
    return f"{', '.join(sense.synonyms[:4])}: {'; '.join([sense.definition, *sense.examples[:2]])}"


def _context(use: Use) -> str:
    before, token, after = use.sentence.partition(use.token or use.lemma)
    return " ".join([*before.split()[-_CONTEXT_WORDS:], token, *after.split()[:_CONTEXT_WORDS]])


@functools.lru_cache(1 << 14)
def _vector(text: str, cache: Path, model: str) -> Vectors:
    return embed([text], cache, model)[0]
