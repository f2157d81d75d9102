"""The options of one run."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from personfacts import locations

if TYPE_CHECKING:
    from personfacts.inputs.corrections import Corrections
    from personfacts.inputs.suppression import Suppression


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Settings:
    """With no `threshold`, the one learned with the weights applies. With no `cache`, no page is kept on disk."""

    rules: Path = locations.RULES
    threshold: float | None = None
    jobs: int = field(default_factory=available_cores)
    cache: Path | None = field(default_factory=locations.cache_folder)
    model: str = "en_core_web_sm"
    # Whom to look for on pages that come without a name. With none, it is the person each page is about.
    names: tuple[str, ...] = field(default=(), repr=False)
    # With None, all that the rules declare.
    attributes: tuple[str, ...] | None = None
    gender: bool = True
    corrections: "Corrections | None" = field(default=None, repr=False, hash=False)
    suppression: "Suppression | None" = field(default=None, repr=False)
    # How namesakes are told apart, and the knowledge base that profiles are linked to.
    method: str = "rules"
    kb: str | None = None
    allow_private: bool = False
    # Whether the records of a run include each page's evidence.
    evidence: bool = False
    scheduler: str | None = None
    # The CPU time after which the analysis of one page is given up.
    page_seconds: float = 60.0

    @property
    def gazetteers(self) -> Path:
        """The word lists inside the rule folder, or beside it, or else the shipped ones."""
        own = (self.rules / "gazetteers", self.rules.parent / "gazetteers")
        return next((folder for folder in own if folder.is_dir()), locations.GAZETTEERS)
