"""The versions, rules and data that made a report. There is no time in it, so equal runs give equal files."""

import platform
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from personfacts.cache import digest, source_digest
from personfacts.corpora import Corpus
from personfacts.model import Page
from personfacts.outputs.run import shown_source
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings

_LIBRARIES = ("personfacts", "spacy", "duckdb", "numpy", "numba")
_MOST_SOURCES = 20
_DIGEST_LENGTH = 12


class Provenance(NamedTuple):
    title: str
    entries: Mapping[str, Mapping[str, str]]


class InputDigest:
    """Of pages and their labels, in whatever order they come."""

    def __init__(self) -> None:
        self.count, self._sum = 0, 0

    def add(self, page: Page) -> None:
        described = repr((page.name, page.id, page.url, page.title, page.snippet, page.person, page.labels))
        self._sum += int(digest(described, page.content or "")[:_DIGEST_LENGTH], 16)
        self.count += 1

    def __str__(self) -> str:
        return f"{self._sum % 16**_DIGEST_LENGTH:0{_DIGEST_LENGTH}x}"


def provenance_of(
    sources: Sequence[str], corpora: Sequence[Corpus], pages: InputDigest, settings: Settings
) -> Provenance:
    shown = [shown_source(source) for source in sources]
    data = {"sources": ", ".join(shown[:_MOST_SOURCES]) + _more(len(shown) - _MOST_SOURCES)} if shown else {}
    for corpus in corpora:
        data[corpus.title] = " ".join([f"{corpus.credit}.", *corpus.notes])
    data["pages"] = f"{pages.count:,}, with the digest {pages}"

    rulebook = load_rulebook(settings.rules)
    learned = rulebook.steps["attributes"].weights.threshold
    files = sorted(path for path in settings.rules.glob("[!.]*") if path.suffix.lower() in (".mln", ".tsv"))
    rules = {
        "threshold": f"as learned; the stored one is {learned}"
        if settings.threshold is None
        else str(settings.threshold),
        **{path.name: f"SHA-256 {sha256(path.read_bytes()).hexdigest()[:_DIGEST_LENGTH]}" for path in files},
        "gazetteers": f"digest {source_digest(settings.gazetteers.rglob('*.txt'))[:_DIGEST_LENGTH]}",
    }
    rules["namesakes"] = f"told apart by {settings.method}"
    given = {"corrections": settings.corrections, "suppression list": settings.suppression}
    data |= {label: "applied" for label, used in given.items() if used}
    if settings.attributes is not None:
        data["attributes"] = ", ".join(settings.attributes)
    if settings.kb:
        data["knowledge base"] = shown_source(settings.kb)
    if notices := " ".join(rulebook.notices()):
        rules["notices"] = notices

    versions = {library: version(library) for library in _LIBRARIES}
    versions |= {"Python": platform.python_version(), "parser": settings.model}
    first = corpora[0].title if corpora else Path(shown[0]).name or shown[0] if shown else "Profiles"
    return Provenance(first + _more(len(shown) - 1), {"data": data, "rules": rules, "versions": versions})


def _more(count: int) -> str:
    return f" and {count:,} more" if count > 0 else ""
