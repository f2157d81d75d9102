"""A split in the JSON Lines input format, with each person's pages listed in a file of their own."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from personfacts.corpora.corpus import Split
from personfacts.errors import UserError
from personfacts.inputs.files import FileReader
from personfacts.model import Page, Skipped
from personfacts.scoring.clusters import ClusterGold


class LabelledSplit(Split):
    def __init__(self, root: Path, settings: Mapping[str, Any]) -> None:
        self._people = json.loads((root / settings["clusters"]).read_bytes())
        self._pages: dict[str, list[Page]] = {}
        for page in FileReader().read(str(root / settings["pages"])):
            if isinstance(page, Skipped):
                raise UserError(f"{root} is incomplete: page {page.page}: {page.reason}.")
            self._pages.setdefault(page.name, []).append(page)

    @property
    def names(self) -> list[str]:
        return list(self._pages)

    def pages(self, name: str) -> Iterator[Page]:
        return iter(self._pages[name])

    def clusters(self, name: str) -> ClusterGold | None:
        return ClusterGold(tuple(map(frozenset, self._people[name].values()))) if name in self._people else None
