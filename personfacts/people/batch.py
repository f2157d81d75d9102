"""The sketches of some whole names, numbered once for all the arrays that describe them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from personfacts.people.sketch import Sketch

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Batch:
    """A node is a page or an entry. A name's nodes are adjacent: its pages by id, then their entries.

    `owner` is each node's index in `names`. `parent` is the node of an entry's page, and of a page itself.
    """

    names: Sequence[str]
    nodes: Sequence[Sketch]
    owner: Numbers
    parent: Numbers

    @classmethod
    def of(cls, sketches: Iterable[Sketch]) -> "Batch":
        groups = by_name(sketches)
        nodes: list[Sketch] = []
        owner: list[int] = []
        parent: list[int] = []
        for number, pages in enumerate(groups.values()):
            numbered = list(enumerate(pages, len(nodes)))
            nodes += [*pages, *(entry for page in pages for entry in page.entries)]
            parent += [*(node for node, _ in numbered), *(node for node, page in numbered for _ in page.entries)]
            owner += [number] * (len(nodes) - len(owner))
        return cls(list(groups), nodes, np.array(owner, np.int64), np.array(parent, np.int64))

    @property
    def is_page(self) -> NDArray[np.bool_]:
        return self.parent == np.arange(len(self.nodes))

    @property
    def page_counts(self) -> Numbers:
        return np.bincount(self.owner[self.is_page], minlength=len(self.names))

    @property
    def starts(self) -> Numbers:
        """The first node of each name, and then the number of nodes."""
        return np.searchsorted(self.owner, np.arange(len(self.names) + 1))


def by_name(sketches: Iterable[Sketch]) -> dict[str, list[Sketch]]:
    groups = defaultdict(list)
    for sketch in sketches:
        groups[sketch.page.name].append(sketch)
    return {name: sorted(pages, key=lambda sketch: page_order(sketch.page.id)) for name, pages in groups.items()}


def page_order(page: str) -> tuple[int, str]:
    """Numbers sort as numbers."""
    return len(page), page
