"""The frozen types that pass between the pipeline's stages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

FactKind = Literal["stated", "inferred", "outside"]


@dataclass(frozen=True)
class Page:
    """One page or search result about a name. With no `content` it is a search result: `title` and `snippet`."""

    name: str
    id: str
    content: bytes | str | None = None
    format: Literal["html", "text", "pdf"] = "html"
    url: str = ""
    title: str = ""
    snippet: str = ""
    affiliation: str = ""
    person: str | None = None
    # An attribute that is absent here is unlabelled; one with no values is labelled as having none.
    labels: Mapping[str, tuple[str, ...]] | None = None
    # The name is only the one that the user asked for, so the page counts only if it mentions it.
    name_is_assumed: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True)
class Skipped:
    """A page that was left out, and why."""

    name: str
    page: str
    reason: str


@dataclass(frozen=True)
class InputPage:
    """A `Page` as it came in, with the cache's key for its parses in place of its content."""

    TOLD: ClassVar = ("url", "title", "snippet", "affiliation", "labels")

    name: str
    page: str
    reading: str
    format: Literal["html", "text", "pdf"] = "html"
    person: str | None = None
    url: str = ""
    title: str = ""
    snippet: str = ""
    affiliation: str = ""
    labels: Mapping[str, tuple[str, ...]] | None = None

    def as_page(self) -> Page:
        return Page(
            self.name, self.page, None, self.format, person=self.person, **{k: vars(self)[k] for k in self.TOLD}
        )


@dataclass(frozen=True)
class CleanPage:
    """A page's cleaned text, into which facts count code points."""

    name: str
    page: str
    url: str
    text: str


@dataclass(frozen=True)
class Reason:
    """A rule's signed share of the log-odds, with the constants or values that it matched."""

    rule: str
    weight: float
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fact:
    """One value of one attribute on one page. `rules` names the rules that argued for it, strongest first."""

    name: str
    page: str
    attribute: str
    value: str
    normalized: str
    probability: float
    kind: FactKind
    start: int | None
    end: int | None
    rules: tuple[str, ...]
    # Every rule's share, for and against, largest first. It is not written to files.
    reasons: tuple[Reason, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class ProfileValue:
    """`variants` are its other spellings. `link` is a WordNet sense or an IRI. A `conflict` has a rival value."""

    value: str
    probability: float
    pages: tuple[str, ...]
    variants: tuple[str, ...] = ()
    kind: FactKind = "stated"
    link: str = ""
    conflict: bool = False
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Profile:
    """One person who bears a name: their pages, and each attribute's values, best first."""

    name: str
    person: str
    pages: tuple[str, ...]
    attributes: Mapping[str, tuple[ProfileValue, ...]]
    # Their IRI in the knowledge base, and the people named near them, closest first.
    link: str = ""
    associates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Merge:
    """Why `page` is with `other` in a profile. A profile's merges form a tree over its pages."""

    name: str
    person: str
    page: str
    other: str
    probability: float
    rules: tuple[Reason, ...]


@dataclass(frozen=True)
class Match:
    """A row of the user's list of names, and the profile most likely to be that person's. None if there is none."""

    id: str
    name: str
    affiliation: str
    person: str | None
    probability: float
    pages: tuple[str, ...]


Record = CleanPage | InputPage | Skipped | Fact | Merge | Profile | Match
