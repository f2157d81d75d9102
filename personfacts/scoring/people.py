"""Attributes per person, as WePS-3 asks: one value of each attribute for each cluster of pages."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from personfacts.model import Fact, Profile
from personfacts.scoring.attributes import Answer, AttributeScores, Gold, comparison_key
from personfacts.scoring.clusters import ClusterGold


class PersonAnswer(NamedTuple):
    pages: tuple[str, ...]
    values: tuple[Answer, ...]


def best_values(profile: Profile, facts: Iterable[Fact]) -> PersonAnswer:
    """For each attribute, the profile's best value that one of `facts` supports, as its page spells it."""
    pages = set(profile.pages)
    own: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:
        if fact.name == profile.name and fact.page in pages:
            own[fact.attribute].append(fact)
    values = []
    for attribute, ranked in profile.attributes.items():
        for best in (value for value in ranked if value.kind == "stated"):
            if support := [fact for fact in own[attribute] if fact.page in best.pages]:
                fact = max(support, key=lambda f: (best.value in (f.value, f.normalized), f.probability, f.value))
                values.append(Answer(fact.name, fact.page, attribute, fact.value))
                break
    return PersonAnswer(profile.pages, tuple(values))


def score_people(
    gold: Gold,
    clusters: Mapping[str, ClusterGold],
    answers: Mapping[str, Iterable[PersonAnswer]],
    spell: Callable[[str], str] = str,
) -> AttributeScores:
    """Regroup page labels per real person, and score one value for each of their attributes.

    Each real person is answered by the cluster that matches their pages best, by F. Its value is right if any of
    the person's labelled pages has it. An attribute for which they have a value counts once, found or missed.
    """
    matched: list[Answer] = []
    overgenerated: list[Answer] = []
    missed: list[Answer] = []
    scored = set()
    for name, truth in clusters.items():
        candidates = [(truth.pages.intersection(answer.pages), answer.values) for answer in answers.get(name, ())]
        for person in truth.people:
            expected: dict[str, dict[str, Answer]] = {}
            for page in sorted(person):
                for attribute, labels in gold.get((name, page), {}).items():
                    keyed = {comparison_key(value): Answer(name, page, attribute, value) for value in labels}
                    expected.setdefault(attribute, {}).update(keyed)
            overlapping = (candidate for candidate in candidates if candidate[0] & person)
            _, values = max(overlapping, key=lambda c: _overlap(c[0], person), default=(person, ()))
            given = {value.attribute: value for value in reversed(values)}
            for attribute, right in expected.items():
                answer = given.get(attribute)
                is_right = answer is not None and comparison_key(spell(answer.value)) in right
                scored.add((name, attribute))
                if answer:
                    (matched if is_right else overgenerated).append(answer)
                if right and not is_right:
                    missed.append(min(right.values()))
    return AttributeScores.of(matched, overgenerated, missed, scored)


def _overlap(cluster: frozenset[str], person: frozenset[str]) -> tuple[float, list[str]]:
    """F, with the pages to break ties whatever the order of clusters."""
    return 2 * len(cluster & person) / (len(cluster) + len(person)), sorted(cluster)
