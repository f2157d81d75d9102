"""Offline links: a value's WordNet sense, where only one fits."""

from functools import lru_cache

from nlp.senses import Sense, WordNet, link
from personfacts.locations import cache_folder
from personfacts.rulebook import Step

_LONGEST_ENTRY = 6


class SenseLinker:
    """The `LinksTo` facts give the WordNet class of each attribute that is linked."""

    def __init__(self, step: Step) -> None:
        self._classes = {str(attribute): str(kind) for attribute, kind in step.program.facts.get("LinksTo", ())}
        self._wordnet = WordNet(cache_folder())

    def sense(self, attribute: str, value: str) -> Sense | None:
        kind = self._classes.get(attribute)
        return _link(self._wordnet, value, kind) if kind and value.count(" ") < _LONGEST_ENTRY else None

    def address(self, attribute: str, value: str) -> str:
        """Such as "wordnet:lawyer.n.01", or "" with no link."""
        return f"wordnet:{sense.name}" if (sense := self.sense(attribute, value)) else ""


_link = lru_cache(maxsize=50_000)(link)
