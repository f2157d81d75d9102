"""The frozen types that pass between the pipeline's stages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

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


@dataclass(frozen=True)
class Skipped:
    """A page that gave no text, and why."""

    name: str
    page: str
    reason: str


@dataclass(frozen=True)
class CleanPage:
    """A page's cleaned text, into which facts count code points."""

    name: str
    page: str
    url: str
    text: str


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


@dataclass(frozen=True)
class ProfileValue:
    value: str
    probability: float
    pages: tuple[str, ...]


@dataclass(frozen=True)
class Profile:
    """One person who bears a name: their pages, and each attribute's values, best first."""

    name: str
    person: str
    pages: tuple[str, ...]
    attributes: Mapping[str, tuple[ProfileValue, ...]]
