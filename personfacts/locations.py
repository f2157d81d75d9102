"""Where the shipped data and the user's cache are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent
# The wheel carries these folders inside the package; a checkout has them at its top level.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

RULES = _DATA / "rules"
GAZETTEERS = _DATA / "gazetteers"
CORPORA = _DATA / "corpora"


def cache_folder() -> Path:
    """Models, downloaded corpora and parsed pages live here. `PERSONFACTS_CACHE` moves it."""
    return Path(os.environ.get("PERSONFACTS_CACHE") or user_cache_path("personfacts"))
