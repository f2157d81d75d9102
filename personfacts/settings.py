"""The options of one run."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from personfacts import locations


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

    @property
    def gazetteers(self) -> Path:
        """The word lists inside the rule folder, or beside it, or else the shipped ones."""
        own = (self.rules / "gazetteers", self.rules.parent / "gazetteers")
        return next((folder for folder in own if folder.is_dir()), locations.GAZETTEERS)
