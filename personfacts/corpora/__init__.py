"""Named corpora. Each has a manifest in `corpora/` that says where its files are and which reader knows them."""

import tomllib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from personfacts import locations
from personfacts.corpora.corpus import Corpus, Split
from personfacts.errors import UserError
from personfacts.scoring.attributes import weps_spelling

__all__ = ["Corpus", "Split", "corpus_names", "is_corpus", "open_corpus"]

_READERS = {
    "weps": "WepsSplit",
    "labelled": "LabelledSplit",
    "scholars": "ScholarsSplit",
    "wikipedia": "WikipediaSplit",
}


def corpus_names() -> list[str]:
    return sorted(file.stem for file in locations.CORPORA.glob("*.toml"))


def is_corpus(source: str) -> bool:
    """Whether `source` is a corpus's name, alone or with splits: `weps2`, `weps2:test`, `scholars:dev,test`."""
    return source.partition(":")[0] in corpus_names()


def open_corpus(source: str, data: Path | str | None = None) -> Corpus:
    """Open the splits that `source` names, or else those whose pages are present. No page is read yet."""
    from personfacts.corpora.storage import locate

    name, _, wanted = source.partition(":")
    if not is_corpus(source):
        raise UserError(f"There is no corpus called {name!r}. The corpora are {', '.join(corpus_names())}.")
    manifest = _manifest(name)
    chosen = [split.strip() for split in wanted.split(",") if split.strip()]
    if unknown := [split for split in chosen if split not in manifest["splits"]]:
        raise UserError(f"{name} has no split called {unknown[0]!r}. It has {', '.join(manifest['splits'])}.")
    if manifest.get("shipped"):
        root = locations.CORPORA / manifest["folder"]
    else:
        root = locate(manifest, Path(data).expanduser() if data else None)
    module = import_module(f"personfacts.corpora.{manifest['reader']}")
    reader: Callable[..., Split] = getattr(module, _READERS[manifest["reader"]])
    usual = [split for split, files in manifest["splits"].items() if not files.get("on_request")]
    found = {split: reader(root, manifest["splits"][split]) for split in chosen or usual}
    present = {key: split for key, split in found.items() if split.names}
    if not present:
        raise UserError(f"{root} holds no files of {source}. docs/corpora.md gives the layout.")
    with_pages = {key: split for key, split in present.items() if not split.snippets_only}
    used = present if chosen else with_pages or present
    notes = [_status(f"{name}:{key}", split, key in used) for key, split in found.items()]
    notes += [note for split in used.values() for note in split.notes] + manifest.get("notes", [])
    spell = weps_spelling if manifest["reader"] == "weps" else str
    return Corpus(name, manifest["title"], manifest["credit"], used, tuple(notes), manifest.get("answers", ""), spell)


def _manifest(name: str) -> dict[str, Any]:
    manifest = tomllib.loads((locations.CORPORA / f"{name}.toml").read_text(encoding="utf-8"))
    if "files_of" in manifest:
        shared = _manifest(manifest["files_of"])
        return {key: shared[key] for key in ("folder", "recognise_by", "downloads")} | manifest
    return manifest


def _status(label: str, split: Split, used: bool) -> str:
    if not split.names:
        return f"{label} is left out: its files are missing."
    if not used:
        return f"{label} is left out: its pages are missing. Ask for {label} to run on its snippets."
    count = f"{len(split.names):,} name{'s' * (len(split.names) != 1)}"
    return f"Using {label}: {count}{', on search snippets only, as its pages are missing' * split.snippets_only}."
