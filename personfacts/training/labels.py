"""Whether a page's labels make a value right."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from personfacts.analysis import page_constant
from personfacts.attributes import Candidates
from personfacts.model import Page
from personfacts.scoring.attributes import comparison_key, weps_spelling

UNLABELLED = -1


def label_of(page: Page, attribute: str, value: str) -> int:
    """1, 0 or `UNLABELLED`. WePS gold has "?" for characters outside ASCII, so that spelling matches too."""
    if page.labels is None or attribute not in page.labels:
        return UNLABELLED
    keys = _keys(tuple(page.labels[attribute]))
    return int(bool(keys) and (comparison_key(value) in keys or comparison_key(weps_spelling(value)) in keys))


def labels_of(candidates: Candidates) -> NDArray[np.int8]:
    """Labellers count only the addresses that a page shows plainly, so their silence on others says nothing."""
    labels = np.array([label_of(*atom) for atom in candidates.atoms], np.int8)
    for atom, (page, attribute, value) in enumerate(candidates.atoms):
        if attribute == "email" and labels[atom] == 0:
            start, _, normal = candidates.spans.get((page_constant(page), attribute, value), (0, 0, value.lower()))
            if start < 0 or normal != value.lower():
                labels[atom] = UNLABELLED
    return labels


@lru_cache(maxsize=1024)
def _keys(values: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(comparison_key, values))
