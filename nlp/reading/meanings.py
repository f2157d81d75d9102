"""Word senses for the words that facts hang on: what a person does, and what they are said to be."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from nlp.reading.parsing import Parse
from nlp.senses import Use, WordNet, choose_senses

Key = TypeVar("Key", bound=tuple[str, bool])

# A sentence is embedded only if it decides whether its verb is a synonym of one of these.
_TRIGGERS = ("bear", "marry", "graduate", "study", "attend", "win", "work", "join", "found", "appoint", "teach")
_LIGHT_VERBS = frozenset({"be", "have", "do", "get", "go", "make", "take", "say", "give", "come", "become"})
_PEOPLE = ("NNP", "PRP")
_DESCRIBING = frozenset({"attr", "appos", "oprd", "prep_as"})


def with_senses(parses: Mapping[Key, Parse], cache: Path) -> dict[Key, Parse]:
    """The parses, each under its (text, parsed) key, with `synonyms` and `classes` filled in."""
    wanted = [(key, index, pos) for key, parse in parses.items() for index, pos in _words_that_matter(parse)]
    uses = [Use(key[0], parses[key].words[index], parses[key].lemmas[index], pos) for key, index, pos in wanted]
    enriched = dict(parses)
    senses = choose_senses(WordNet(cache), uses, _TRIGGERS) if uses else []
    for (key, index, _), sense in zip(wanted, senses, strict=True):
        if sense:
            parse = enriched[key]
            enriched[key] = parse._replace(
                synonyms=parse.synonyms
                + tuple((index, word) for word in sense.synonyms if word != parse.lemmas[index]),
                classes=parse.classes + tuple((index, name) for name in sense.classes),
            )
    return enriched


def _words_that_matter(parse: Parse) -> Iterator[tuple[int, str]]:
    verbs = {
        head for head, relation, subject in parse.arcs if relation[:5] == "nsubj" and parse.tags[subject] in _PEOPLE
    }
    for verb in sorted(verbs):
        if parse.tags[verb][0] == "V" and parse.lemmas[verb] not in _LIGHT_VERBS:
            yield verb, "VERB"
    described = {
        noun
        for head, relation, noun in parse.arcs
        if relation in _DESCRIBING and parse.tags[noun] == "NN" and (head in verbs or parse.tags[head] in _PEOPLE)
    }
    yield from ((noun, "NOUN") for noun in sorted(described))
