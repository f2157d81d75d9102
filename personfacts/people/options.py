"""The choices that a run makes for the people step, and what the step gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from personfacts import locations
from personfacts.inputs.corrections import PairCorrection
from personfacts.model import Fact, Merge, Profile

# The `SamePerson` rules; the same with page embeddings; the paper's graph clustering.
METHODS = ("rules", "embeddings", "graph")


@dataclass(frozen=True)
class PeopleOptions:
    """`kb` is an RDF file, a SPARQL endpoint or a preset. `pairs` are the corrections about these names."""

    method: str = METHODS[0]
    kb: str | None = None
    pairs: Sequence[PairCorrection] = ()
    gazetteers: Path = locations.GAZETTEERS


@dataclass(frozen=True)
class People:
    """The bearers of one name. `facts` are those that a knowledge base adds."""

    name: str
    profiles: Sequence[Profile]
    facts: Sequence[Fact]
    merges: Sequence[Merge]
