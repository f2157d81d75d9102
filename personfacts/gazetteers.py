"""The word lists of a run. Seeds are kept apart from the rest: they are learned, so each fold has its own."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from nlp.lexicon import Lexicon

SEEDS = "seeds"
# What rules call the seeds that are in the files.
LISTED = "listed"
_LEARNED_LINE = re.compile(r"^(.*?)\s+# PMI", re.MULTILINE)


@dataclass(frozen=True)
class Gazetteers:
    lexicon: Lexicon
    seeds: Mapping[str, tuple[str, ...]]
    # Those among the seeds that somebody wrote, as opposed to learned.
    written_seeds: Mapping[str, tuple[str, ...]]


def load_gazetteers(folder: Path) -> Gazetteers:
    """Read again whenever a file in the folder has changed."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return _load(folder, tuple((path, path.read_bytes()) for path in files))


def seed_rows(name: str, seeds: Mapping[str, Iterable[str]]) -> list[tuple[str, str, str]]:
    return [(name, attribute, word) for attribute, words in seeds.items() for word in words]


@lru_cache(maxsize=2)
def _load(folder: Path, contents: tuple[tuple[Path, bytes], ...]) -> Gazetteers:
    lists, prefix = Lexicon.load(folder).lists, f"{SEEDS}/"
    seeds = {
        name.removeprefix(prefix): tuple(map(str.lower, words))
        for name, words in lists.items()
        if name.startswith(prefix)
    }
    texts = {path.stem: data.decode(errors="ignore") for path, data in contents if path.parent == folder / SEEDS}
    learned = {name: _LEARNED_LINE.findall(text) for name, text in texts.items()}
    written = {name: tuple(w for w in words if w not in learned.get(name, ())) for name, words in seeds.items()}
    lexicon = Lexicon({name: words for name, words in lists.items() if not name.startswith(prefix)})
    return Gazetteers(lexicon, seeds, written)
