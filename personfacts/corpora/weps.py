"""One split of a WePS edition. The manifest says where its descriptions, pages and gold are."""

import glob
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from personfacts.corpora import weps_files
from personfacts.corpora.corpus import Split
from personfacts.corpora.weps_files import ATTRIBUTES, files_by_name, page_id
from personfacts.model import Page
from personfacts.scoring.attributes import Labels
from personfacts.scoring.clusters import ClusterGold

# Name/raw/009/index.html in WePS-1, NAME/009.html later, under any top folder.
_PAGE_PATH = re.compile(r"(?:^|/)(?P<name>[^/]+)/(?:raw/)?(?P<rank>\d+)(?:/index)?\.(?P<suffix>html?|txt)$", re.I)


class WepsSplit(Split):
    def __init__(self, root: Path, settings: Mapping[str, Any]) -> None:
        def files(key: str, suffix: str) -> dict[str, Path]:
            return files_by_name(root / settings[key], suffix) if key in settings else {}

        self._descriptions = files("descriptions", ".xml")
        self._attributes = files("attributes", ".txt")
        self._excluded = files("excluded", ".txt")
        self._clusters = files("clusters", ".xml")
        self._swapped = settings.get("title_and_snippet_swapped", False)
        self._pages = root / settings["pages"]
        if settings.get("only_names_with_attributes"):
            self._descriptions = {key: file for key, file in self._descriptions.items() if key in self._attributes}
        self.notes = [
            f"{name} is left out of cluster training and scores: {reason}"
            for name, reason in settings.get("unsound_clusters", {}).items()
            if self._clusters.pop(name.casefold(), None) and name.casefold() in self._descriptions
        ]
        self.snippets_only = self._descriptions.keys().isdisjoint(self._page_files)
        if not self.snippets_only and (absent := sorted(self._descriptions.keys() - self._page_files.keys())):
            self.notes.append(f"Left out, as their pages are missing: {', '.join(map(str.title, absent))}.")
            self._descriptions = {key: file for key, file in self._descriptions.items() if key not in absent}

    @cached_property
    def names(self) -> list[str]:
        return [weps_files.name_of(file) for file in self._descriptions.values()]

    @cached_property
    def _page_files(self) -> dict[str, dict[str, str]]:
        """For each name and page, its file, or its member of the zip that stands for the folder."""
        files: dict[str, str] = {}
        if self._pages.is_dir():
            found = glob.glob("**/*.*", root_dir=self._pages, recursive=True)
            files = {path.replace(os.sep, "/"): f"{self._pages}/{path}" for path in found}
        elif zipfile.is_zipfile(self._pages.with_suffix(".zip")):
            with zipfile.ZipFile(self._pages.with_suffix(".zip")) as archive:
                files = {member: member for member in archive.namelist()}
        index: dict[str, dict[str, str]] = {}
        for path, file in sorted(files.items()):
            if match := _PAGE_PATH.search(path):
                name = match["name"].replace("_", " ").casefold()
                index.setdefault(name, {}).setdefault(page_id(match["rank"]), file)
        return index

    def pages(self, name: str) -> Iterator[Page]:
        gold = self.gold(name)
        results = self._results(name)
        contents = self._contents(name, list(results))
        for (page, (url, title, snippet)), (path, content) in zip(results.items(), contents, strict=True):
            is_pdf = content is not None and content.startswith(b"%PDF-")
            yield Page(
                name=name,
                id=page,
                content=content,
                format="pdf" if is_pdf else "text" if path.lower().endswith(".txt") else "html",
                url=url,
                title=title,
                snippet=snippet,
                labels=gold.get((name, page)),
            )

    def gold(self, name: str) -> dict[tuple[str, str], Labels]:
        key = name.casefold()
        if key not in self._attributes:
            return {}
        labels: dict[str, dict[str, tuple[str, ...]]] = {
            page: dict.fromkeys(ATTRIBUTES, ()) for page in self._results(name)
        }
        for page, attribute, values in weps_files.read_rows(self._attributes[key]):
            if attribute in ATTRIBUTES:
                labels.setdefault(page, dict.fromkeys(ATTRIBUTES, ()))[attribute] += tuple(values)
        for page, reason, _ in weps_files.read_rows(self._excluded[key]) if key in self._excluded else ():
            if reason != "novalue":
                labels.pop(page, None)
        return {(name, page): values for page, values in labels.items()}

    def clusters(self, name: str) -> ClusterGold | None:
        file = self._clusters.get(name.casefold())
        return weps_files.read_clusters(file) if file else None

    def _results(self, name: str) -> dict[str, tuple[str, str, str]]:
        """The URL, title and snippet of each page in the corpus, by rank."""
        results = {}
        for doc in weps_files.read_xml(self._descriptions[name.casefold()]).iter("doc"):
            if doc.get("inWepsCorpus", "yes") == "yes":
                title, snippet = doc.get("title", ""), doc.findtext("snippet") or ""
                if self._swapped:
                    title, snippet = snippet, title
                results[page_id(doc.get("rank", ""))] = (doc.get("url", ""), title, snippet)
        pages = results if self.snippets_only else self._page_files[name.casefold()]
        return {page: results.get(page, ("", "", "")) for page in sorted(pages, key=int)}

    def _contents(self, name: str, pages: list[str]) -> Iterator[tuple[str, bytes | None]]:
        if self.snippets_only:
            yield from (("", None) for _ in pages)
            return
        files = [self._page_files[name.casefold()][page] for page in pages]
        if self._pages.is_dir():
            yield from ((file, Path(file).read_bytes()) for file in files)
        else:
            with zipfile.ZipFile(self._pages.with_suffix(".zip")) as archive:
                yield from ((file, archive.read(file)) for file in files)
