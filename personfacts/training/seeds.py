"""Seed learning: the words that introduce an attribute's values, by pointwise mutual information."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import log
from pathlib import Path

from personfacts.analysis import Analysed
from personfacts.training.labels import label_of
from personfacts.training.privacy import LEAST_NAMES, Privacy

_LEAST_PMI = 2.0
_MOST_SEEDS = 40
_LEARNED = "# PMI"
_HEADER = "# Trigger words for {}. `personfacts learn` rewrites the lines marked PMI and keeps those you add.\n"
_ANY = ""


class SeedCounts:
    """For each name, how many mentions each word introduces: in all, and among the values of each attribute."""

    def __init__(self, pages: Sequence[Analysed], privacy: Privacy) -> None:
        self._privacy = privacy
        self._pairs: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        self._mentions: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for analysed in pages:
            if analysed.page.labels:
                self._count(analysed)

    def _count(self, analysed: Analysed) -> None:
        page, tables = analysed.page, analysed.tables
        labelled = [attribute for attribute, values in (page.labels or {}).items() if values]
        values = dict(zip(*tables.get("Value", ()), strict=True))
        found = {value: [a for a in labelled if label_of(page, a, value)] + [_ANY] for value in set(values.values())}
        introduced = {row for predicate in ("Cue", "Label") for row in zip(*tables.get(predicate, ()), strict=True)}
        self._mentions[page.name].update(attribute for value in values.values() for attribute in found[value])
        self._pairs[page.name].update(
            (attribute, word) for mention, word in introduced if word.islower() for attribute in found[values[mention]]
        )

    def seeds(self, names: Collection[str]) -> dict[str, dict[str, float]]:
        """Each attribute's seeds with their PMI, from these names alone."""
        pairs: Counter[tuple[str, str]] = Counter()
        mentions: Counter[str] = Counter()
        seen_under: Counter[tuple[str, str]] = Counter()
        for name in names:
            pairs.update(self._pairs[name])
            mentions.update(self._mentions[name])
            seen_under.update(self._pairs[name].keys())
        scored = defaultdict(list)
        for (attribute, word), count in pairs.items():
            if attribute != _ANY and seen_under[attribute, word] >= LEAST_NAMES and self._privacy.allows([word]):
                pmi = log(count * mentions[_ANY] / (mentions[attribute] * pairs[_ANY, word]))
                if pmi >= _LEAST_PMI:
                    scored[attribute].append((-round(pmi, 1), word))
        return {
            attribute: {word: -pmi for pmi, word in sorted(words)[:_MOST_SEEDS]} for attribute, words in scored.items()
        }


def write_seeds(folder: Path, seeds: Mapping[str, Mapping[str, float]]) -> None:
    from w3lib.encoding import html_to_unicode

    folder.mkdir(exist_ok=True)
    for attribute in {*seeds, *(path.stem for path in folder.glob("*.txt"))}:
        path = folder / f"{attribute}.txt"
        text = html_to_unicode(None, path.read_bytes())[1] if path.exists() else _HEADER.format(attribute)
        own = [line for line in text.splitlines() if _LEARNED not in line]
        learned = [f"{word}  {_LEARNED} {pmi}" for word, pmi in seeds.get(attribute, {}).items()]
        path.write_text("\n".join([*own, *learned, ""]), encoding="utf-8")
