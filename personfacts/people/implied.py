"""Values that no page states, but that follow from a profile by the `Implied` rules."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import mln
from mln.explanation import contributions
from mln.inference import marginals
from nlp.lexicon import Lexicon
from personfacts.linking.senses import SenseLinker
from personfacts.model import ProfileValue
from personfacts.people.comparison import rules_about
from personfacts.people.similarity import plain
from personfacts.people.values import Attributes, ranked
from personfacts.people.variants import full_forms, key_of
from personfacts.people.views import host_of
from personfacts.rulebook import Step

QUERY = "Implied"
_THRESHOLD = 0.5
_JOINT = re.compile(r",\s+|\s+(?:at|in|of(?: the)?)\s+")


def add_implied(people: Sequence[tuple[str, Attributes]], step: Step, senses: SenseLinker, lexicon: Lexicon) -> None:
    """Adds to each person's attributes. Each person is given with their name."""
    rules = [rule.name for rule in rules_about(step, QUERY)]
    evidence = _evidence(people, senses, lexicon) if rules else {}
    if not evidence:
        return
    with mln.Database(step.program, evidence) as database:
        grounding = database.ground([QUERY], rules)
    if not grounding.network.atom_count:
        return
    weights = grounding.weights(step.weights.values)
    probabilities = marginals(grounding.network, weights).probabilities
    shares = contributions(grounding.network, weights, probabilities)
    for person, attribute, value, atom in zip(*grounding.atoms[QUERY].to_pydict().values(), strict=True):
        attributes = people[person][1]
        if probabilities[atom] >= _THRESHOLD and _is_new(attribute, value, attributes.get(attribute, ()), senses):
            own = shares.of(atom)
            support = sorted(zip((-shares.value[own]).tolist(), shares.slot[own].tolist(), strict=True))
            named = tuple(dict.fromkeys(grounding.slots[slot][0] for share, slot in support if share < 0))
            probability, link = round(float(probabilities[atom]), 4), senses.address(attribute, value)
            implied = ProfileValue(value, probability, (), kind="inferred", link=link, rules=named)
            attributes[attribute] = ranked([*attributes.get(attribute, ()), implied])


def _is_new(attribute: str, value: str, known: Sequence[ProfileValue], senses: SenseLinker) -> bool:
    spellings = {key_of(attribute, text): text for other in known for text in (other.value, *other.variants)}
    key = key_of(attribute, value)
    leaders = full_forms(attribute, {key: value} | spellings, lambda text: senses.address(attribute, text))
    return all(leaders[other] != leaders[key] for other in spellings)


def _evidence(people: Sequence[tuple[str, Attributes]], senses: SenseLinker, lexicon: Lexicon) -> dict[str, list[Any]]:
    tables: defaultdict[str, set[Any]] = defaultdict(set)
    bearers = {
        (name, key_of("othername", value.value)): person
        for person, (name, attributes) in enumerate(people)
        for value in attributes.get("othername", ())
    }
    described = set()
    for person, (name, attributes) in enumerate(people):
        tables["KnownAs"].update((person, value.value) for value in attributes.get("othername", ())[:1])
        for attribute, values in attributes.items():
            for value in values:
                tables["Has"].add((person, attribute, value.value, value.probability))
                described.add((attribute, value.value))
                other = bearers.get((name, key_of("othername", value.value)), person)
                if attribute == "relatives" and other != person:
                    tables["RelatedTo"].add((person, other, value.probability))
    for attribute, text in described:
        for predicate, *row in _describe(attribute, text, senses, lexicon):
            tables[predicate].add((text, *row))
    return {predicate: list(rows) for predicate, rows in tables.items() if rows}


def _describe(attribute: str, text: str, senses: SenseLinker, lexicon: Lexicon) -> Iterator[tuple[str, ...]]:
    if attribute in ("email", "website"):
        yield from (("Term", label) for label in host_of(text).split(".")[:-1])
        return
    words = plain(text.replace(".", "")).split()
    yield from (("Term", term) for term in (*words, " ".join(words)))
    if len(capitals := re.findall(r"\b[A-Z]", text)) > 2:
        yield "Term", "".join(capitals).lower()
    for joint in _JOINT.finditer(text):
        tail = text[joint.end() :]
        yield "Tail", joint[0].split()[0], tail
        yield from (("TailIn", tail, name) for name in lexicon.lists_of(tail, any_case=True))
        yield from (("TailTerm", tail, word) for word in plain(tail).split())
    if attribute == "birthplace":
        parts = [part.strip() for part in text.split(",")]
        sense = senses.sense(attribute, text) or senses.sense(attribute, parts[-1])
        yield from (("LiesIn", place) for place in (*parts, *(sense.synonyms + sense.within if sense else ())))
