"""What every corpus offers: splits, and for each name its pages and its gold."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from personfacts.model import Page
from personfacts.scoring.attributes import Labels, gold_of
from personfacts.scoring.clusters import ClusterGold
from personfacts.scoring.links import Link


class Split(ABC):
    """Pages are read when asked for, a name at a time."""

    # True where the pages are missing, so that the search results stand in for them.
    snippets_only = False
    # What a reader of results must be told about this split.
    notes: Sequence[str] = ()

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def pages(self, name: str) -> Iterator[Page]: ...

    def gold(self, name: str) -> dict[tuple[str, str], Labels]:
        return gold_of(self.pages(name))

    def clusters(self, name: str) -> ClusterGold | None:
        return None

    def links(self) -> list[Link]:
        """The gold of a split that is labelled link by link."""
        return []

    def person_labels(self) -> dict[str, Labels]:
        """The gold of a split that is labelled person by person, keyed by `Page.person`."""
        return {}


@dataclass(frozen=True)
class Corpus:
    """`splits` holds those that a run uses; `notes` says which they are, and why any were left out."""

    name: str
    title: str
    credit: str
    splits: Mapping[str, Split]
    notes: tuple[str, ...]
    # Which official answer files a run writes: "weps1", "weps2", "weps3" or "".
    answers: str
    # How a system's value is respelled before it is compared with this corpus's gold.
    spell: Callable[[str], str]

    @cached_property
    def _splits_of(self) -> dict[str, list[Split]]:
        splits: dict[str, list[Split]] = {}
        for split in self.splits.values():
            for name in split.names:
                splits.setdefault(name, []).append(split)
        return splits

    @property
    def names(self) -> list[str]:
        return list(self._splits_of)

    def pages(self, name: str | None = None) -> Iterator[Page]:
        """One name's pages, or everyone's, name after name."""
        for each in self.names if name is None else [name]:
            for split in self._splits_of[each]:
                yield from split.pages(each)

    def gold(self) -> dict[tuple[str, str], Labels]:
        """The labels of every scored page."""
        return {
            page: labels
            for split in self.splits.values()
            for name in split.names
            for page, labels in split.gold(name).items()
        }

    def clusters(self) -> dict[str, ClusterGold]:
        """The cluster gold of every name that has sound gold."""
        return {name: gold for split in self.splits.values() for name in split.names if (gold := split.clusters(name))}

    def links(self) -> list[Link]:
        return [link for split in self.splits.values() for link in split.links()]

    def person_labels(self) -> dict[str, Labels]:
        return {person: labels for split in self.splits.values() for person, labels in split.person_labels().items()}
