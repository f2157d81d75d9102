"""Whether a page's labels make a value right."""

from functools import lru_cache

from personfacts.model import Page
from personfacts.scoring.attributes import comparison_key, weps_spelling

UNLABELLED = -1


def label_of(page: Page, attribute: str, value: str) -> int:
    """1, 0 or `UNLABELLED`. WePS gold has "?" for characters outside ASCII, so that spelling matches too."""
    if page.labels is None or attribute not in page.labels:
        return UNLABELLED
    keys = _keys(tuple(page.labels[attribute]))
    return int(bool(keys) and (comparison_key(value) in keys or comparison_key(weps_spelling(value)) in keys))


@lru_cache(maxsize=1024)
def _keys(values: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(comparison_key, values))
