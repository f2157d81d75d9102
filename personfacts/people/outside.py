"""What is known from outside about the pages of a batch: their values' senses, and their person in a knowledge base."""

from collections.abc import Collection, Iterable, Iterator

from personfacts.linking.knowledge import Entity, KnowledgeBase
from personfacts.linking.matching import matching_entity
from personfacts.linking.senses import SenseLinker
from personfacts.model import Fact
from personfacts.people.similarity import measures_of
from personfacts.people.sketch import Sketch
from personfacts.rulebook import Step


class Outside:
    def __init__(self, step: Step, kb: str | None, names: Collection[str]) -> None:
        self.senses = SenseLinker(step)
        self._measures = measures_of(step)
        self._base = KnowledgeBase(kb) if kb else None
        self._bearers = self._base.people_named(names) if self._base else {}

    def entity_of(self, name: str, facts: Iterable[Fact]) -> Entity | None:
        """The bearer of the name whom these facts describe."""
        if not (bearers := self._bearers.get(name)):
            return None
        stated = [(fact.attribute, fact.normalized) for fact in facts]
        return matching_entity(stated, bearers, self._measures, self.senses.address)

    def things_named(self, values: Collection[str]) -> dict[str, str]:
        return self._base.things_named(values) if self._base else {}

    def terms_of(self, sketch: Sketch, entity: Entity | None) -> Iterator[tuple[str, float]]:
        """The senses of its values, the nearest places that contain them, and what the knowledge base adds."""
        for fact in sketch.facts:
            if sense := self.senses.sense(fact.attribute, fact.value):
                yield from ((term, fact.probability) for term in (sense.synonyms[0], *sense.within[:1]))
        for claim in entity.claims if entity else ():
            sense = self.senses.sense(claim.attribute, claim.value)
            yield sense.synonyms[0] if sense else claim.value, 1.0
