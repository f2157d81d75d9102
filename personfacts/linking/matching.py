"""The check before a link: a knowledge base's person must resemble the pages' one, more than any other does."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean

from personfacts.linking.knowledge import Entity
from personfacts.people.similarity import Measure, best_match, plain

_AGREES = 0.85
_LEAST_SIMILARITY = 0.4
# Millions share these, so alone they identify nobody.
_BROAD = frozenset({"nationality", "degree", "othername"})


def matching_entity(
    stated: Iterable[tuple[str, str]],
    entities: Sequence[Entity],
    measures: Mapping[str, Measure],
    synonym: Callable[[str, str], str],
) -> Entity | None:
    """`stated` has attributes with normalized values. `synonym` gives a key that a value's synonyms share, or ""."""

    def forms(values: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for attribute, value in values:
            found[attribute].append(value if attribute == "dateofbirth" else plain(value))
        return found

    def senses(attribute: str, values: Iterable[str]) -> set[str]:
        return {synonym(attribute, value) for value in values} - {""}

    local, ranked = forms(stated), []
    for entity in entities:
        outside = forms((claim.attribute, claim.value) for claim in entity.claims)
        similarity = {
            a: 1.0 if senses(a, local[a]) & senses(a, outside[a]) else best_match(measures[a], local[a], outside[a])
            for a in local.keys() & outside.keys() & measures.keys()
        }
        agreed = {attribute for attribute, value in similarity.items() if value >= _AGREES}
        born_otherwise = similarity.get("dateofbirth", 1) == 0
        if agreed - _BROAD and not born_otherwise and fmean(similarity.values()) >= _LEAST_SIMILARITY:
            ranked.append((len(agreed), entity))
    best = [entity for score, entity in ranked if score == max(score for score, _ in ranked)]
    return best[0] if len(best) == 1 else None
