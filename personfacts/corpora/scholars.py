"""Search snippets about researchers, with their gender and, for a few, their email addresses."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from personfacts.corpora.corpus import Split
from personfacts.errors import UserError
from personfacts.inputs.json_lines import read_rows
from personfacts.model import Page
from personfacts.scoring.attributes import Labels

_LABELS = ("gender", "email")


class ScholarsSplit(Split):
    def __init__(self, root: Path, settings: Mapping[str, Any]) -> None:
        self._people: dict[str, list[dict[str, Any]]] = {}
        path = root / settings["people"]
        self._split = path.stem  # One person is in two splits, so page ids need it.
        if path.is_file():
            with path.open("rb") as file:
                for place, row in read_rows(file, str(path)):
                    if not row.keys() >= {"id", "name", "snippets"}:
                        raise UserError(f"{place}: a scholar needs id, name and snippets.")
                    if only := settings.get("labelled_for"):
                        if only not in row:
                            continue
                        row = {key: value for key, value in row.items() if key == only or key not in _LABELS}
                    self._people.setdefault(" ".join(row["name"].split()), []).append(row)

    @property
    def names(self) -> list[str]:
        return list(self._people)

    def pages(self, name: str) -> Iterator[Page]:
        for person in self._people[name]:
            labels = _labels(person)
            for number, snippet in enumerate(person["snippets"]):
                yield Page(
                    name=name,
                    id=f"{self._split}-{person['id']}-{number}",
                    format="text",
                    snippet=snippet,
                    affiliation=person.get("affiliation") or "",
                    person=person["id"],
                    labels=_snippet_labels(labels, snippet),
                )

    def person_labels(self) -> dict[str, Labels]:
        return {person["id"]: _labels(person) for people in self._people.values() for person in people}


def plain_addresses(snippet: str) -> list[str]:
    """The candidates that the email gold is scored over."""
    return re.findall(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", snippet, re.ASCII)


def _labels(person: dict[str, Any]) -> Labels:
    labels: dict[str, tuple[str, ...]] = {"gender": (person["gender"],)} if person.get("gender") else {}
    if "email" in person:
        labels["email"] = tuple(address.strip().lower() for address in person["email"])
    return labels


def _snippet_labels(person: Labels, snippet: str) -> Labels | None:
    """Gold addresses are plain, so they can label only a snippet that has a plain address."""
    labels = {attribute: values for attribute, values in person.items() if attribute != "email"}
    if "email" in person and (addresses := plain_addresses(snippet)):
        labels["email"] = tuple(dict.fromkeys(found for found in addresses if found.lower() in person["email"]))
    return labels or None
