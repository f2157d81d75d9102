"""Which pairs of pages to compare: each with its few likeliest partners, so that the work grows as the pages do."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array, hstack

from personfacts.people.batch import Batch, Numbers
from personfacts.people.views import View, rank_in_runs

PARTNERS = 30
_VIEWS = ("near", "close", "phrases", "rare", "values")
# A term leads only to the pages where it weighs most.
_PAGES_PER_TERM = 64
_CELLS_AT_ONCE = 2_000_000


def likely_pairs(
    batch: Batch, views: Mapping[str, View], seekers: Numbers, groups: Numbers, partners: int = PARTNERS
) -> tuple[Numbers, Numbers]:
    """Pairs each of the sorted nodes `seekers` with pages outside its group. Pairs are sorted, the later node first."""
    terms = hstack([views[view].matrix for view in _VIEWS], format="csr")
    starts, page_counts = batch.starts, batch.page_counts
    bounds = np.searchsorted(seekers, starts)
    keys = [np.empty(0, np.int64)]
    for name in np.flatnonzero(np.diff(bounds)).tolist():
        nodes, pages = seekers[bounds[name] : bounds[name + 1]], starts[name] + np.arange(page_counts[name])
        if len(pages) <= partners + 1:
            own, partner = np.repeat(nodes, len(pages)), np.tile(pages, len(nodes))
        else:
            own, partner = np.repeat(nodes, partners), _nearest(terms, nodes, pages, groups, partners)
        apart = groups[own] != groups[partner]
        keys.append((np.maximum(own, partner) * len(groups) + np.minimum(own, partner))[apart])
    return np.divmod(np.unique(np.concatenate(keys)), len(groups))


def _nearest(terms: csr_array, nodes: Numbers, pages: Numbers, groups: Numbers, partners: int) -> Numbers:
    """The partners of one node after another."""
    cells = terms[pages].tocoo()
    order = np.lexsort((-cells.data.round(9), cells.col))
    kept = order[rank_in_runs(cells.col[order]) < _PAGES_PER_TERM]
    index = csr_array((cells.data[kept], (cells.col[kept], cells.row[kept])), (terms.shape[1], len(pages)))
    found = []
    for chunk in np.array_split(nodes, len(nodes) * len(pages) // _CELLS_AT_ONCE + 1):
        scores = (terms[chunk] @ index).toarray().round(9)
        scores[groups[chunk, None] == groups[pages]] = -1
        found.append(pages[np.argpartition(-scores, partners, axis=1)[:, :partners]].ravel())
    return np.concatenate(found)
