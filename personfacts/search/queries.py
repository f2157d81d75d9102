"""What to search for. `queries.tsv`, beside the rules, has a line for each attribute: its name, then its words."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from personfacts.errors import UserError
from personfacts.population.rows import load_categories
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings

QUERIES_FILE = "queries.tsv"
FORMAT = 1


class Query(NamedTuple):
    """The name, with any one of the words."""

    name: str
    words: tuple[str, ...] = ()
    affiliation: str = ""


class Result(NamedTuple):
    url: str
    title: str
    snippet: str


def queries_for(name: str, affiliation: str, settings: Settings) -> list[Query]:
    """The bare name first, and then a query for each attribute that is asked for.

    Without a line in the file, an attribute is searched by its own name, and a categorical one by its values.
    """
    stored = read_query_words(settings.rules)
    plain: Mapping[str, Sequence[str]] = {each: [each] for each in load_rulebook(settings.rules).attributes}
    words = [
        tuple(stored.get(attribute, fallback))
        for attribute, fallback in {**load_categories(settings).values, **plain}.items()
        if settings.attributes is None or attribute in settings.attributes
    ]
    return [Query(name, own, affiliation) for own in dict.fromkeys([(), *words])]


def read_query_words(rules: Path) -> dict[str, list[str]]:
    path = rules / QUERIES_FILE
    if not path.exists():
        return {}
    from w3lib.encoding import html_to_unicode

    lines = html_to_unicode(None, path.read_bytes())[1].casefold().splitlines()
    rows = [cells for line in lines if (cells := re.findall(r"[@\w-]+", line))]
    words = {attribute: own for attribute, *own in rows}
    if words.pop("@format", [str(FORMAT)]) != [str(FORMAT)]:
        raise UserError(f"{path} is in a format that this release does not know. Upgrade personfacts to read it.")
    return words


def write_query_words(rules: Path, learned: Mapping[str, Sequence[str]]) -> None:
    """The lines of other attributes stay."""
    rows = {"@format": [str(FORMAT)], **read_query_words(rules), **learned}
    partial = (rules / QUERIES_FILE).with_suffix(".partial")
    partial.write_text("".join("\t".join([key, *words]) + "\n" for key, words in rows.items()), encoding="utf-8")
    os.replace(partial, rules / QUERIES_FILE)
