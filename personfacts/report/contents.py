"""As much of a run's records as a browser opens quickly. The rest is only counted."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from personfacts.model import CleanPage, Fact, InputPage, Merge, Profile, Skipped

MOST: dict[type, int] = {CleanPage: 5_000, Fact: 20_000, Profile: 5_000, Merge: 5_000, Skipped: 1_000}
MOST_INPUTS = MOST[CleanPage]
MOST_NAMES = 500
MOST_CHARACTERS = 50_000_000
_NOUNS: dict[type, str] = {
    Profile: "profiles",
    CleanPage: "pages",
    Fact: "facts",
    Merge: "merges",
    Skipped: "skipped pages",
}


@dataclass
class NameContents:
    pages: dict[str, CleanPage] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    merges: defaultdict[str, list[Merge]] = field(default_factory=lambda: defaultdict(list))


class Contents:
    """Records may come in any order. Once one kind is full no name is begun, so the names that are shown are whole."""

    def __init__(self) -> None:
        self.names: dict[str, NameContents] = {}
        self.skipped: list[Skipped] = []
        self.inputs: list[InputPage] = []
        self.seen: Counter[type] = Counter()
        self.kept: Counter[type] = Counter()
        self._characters = 0
        self._is_full = False

    def add(self, record: object) -> None:
        if isinstance(record, InputPage) and len(self.inputs) < MOST_INPUTS:
            self.inputs.append(record)
        if not isinstance(record, CleanPage | Fact | Profile | Merge | Skipped):
            return
        kind = type(record)
        self.seen[kind] += 1
        if self.kept[kind] >= MOST[kind] or (kind is CleanPage and self._characters >= MOST_CHARACTERS):
            self._is_full |= kind is not Skipped
            return
        if isinstance(record, Skipped):
            self.skipped.append(record)
        elif record.name in self.names or not (self._is_full or len(self.names) >= MOST_NAMES):
            self._keep(record, self.names.get(record.name) or self.names.setdefault(record.name, NameContents()))
        else:
            return
        self.kept[kind] += 1

    @property
    def has_all_facts(self) -> bool:
        return all(self.kept[kind] == self.seen[kind] for kind in (CleanPage, Fact))

    def left_out(self) -> str:
        short = [
            f"{self.kept[kind]:,} of {self.seen[kind]:,} {noun}"
            for kind, noun in _NOUNS.items()
            if self.kept[kind] < self.seen[kind]
        ]
        notice = f"This report holds only the first {', '.join(short)}. The JSON Lines files of extract have them all."
        return notice if short else ""

    def _keep(self, record: CleanPage | Fact | Profile | Merge, own: NameContents) -> None:
        match record:
            case CleanPage():
                own.pages[record.page] = record
                self._characters += len(record.text)
            case Fact():
                own.facts.append(record)
            case Profile():
                own.profiles.append(record)
            case Merge():
                own.merges[record.person].append(record)
