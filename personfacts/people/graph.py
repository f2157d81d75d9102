"""The paper's method: an attribute-relationship graph, neighbourhood random-walk distance, and BIC-Means."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import log, pi

import numpy as np
from rapidfuzz import fuzz, process
from scipy.sparse import block_array, csr_array, diags_array, hstack
from scipy.sparse.csgraph import connected_components

from personfacts.inputs.corrections import PairCorrection
from personfacts.model import Reason
from personfacts.people.batch import Numbers
from personfacts.people.by_rules import Grouping, Reasons
from personfacts.people.comparison import Comparer
from personfacts.people.partition import Join, Partition
from personfacts.people.similarity import Measure, measures_of
from personfacts.people.views import Floats, View

SOCIAL, LOCAL, OUTSIDE = ("people", "bodies"), ("values",), ("outside",)
RULE = "random-walk"
_RESTART = 0.2
_STEPS = 4
_SIMILAR = 0.8
_CLOSEST_VALUES = 5
_DIMENSIONS = 200
_MOST_ITERATIONS = 30


def group_by_graph(
    comparer: Comparer, corrections: Sequence[PairCorrection], kinds: Collection[str] = (*SOCIAL, *LOCAL, *OUTSIDE)
) -> Grouping:
    """`kinds` names the views whose terms become nodes of the graph."""
    batch, partition = comparer.batch, Partition(comparer.batch, corrections)
    views = {kind: comparer.views[kind] for kind in kinds}
    closeness: dict[Join, float] = {}
    for start, count in zip(batch.starts[:-1].tolist(), batch.page_counts.tolist(), strict=True):
        graph = _graph(slice(start, start + count), views, measures_of(comparer.step))
        components = connected_components(graph, directed=False)[1]
        for component in np.flatnonzero(np.bincount(components[:count]) > 1):
            nodes = np.flatnonzero(components == component)
            pages = nodes[nodes < count]
            points = _walks(graph[nodes][:, nodes], len(pages))
            for members in bic_means(points):
                centre = members[np.argmax(points[members] @ points[members].mean(axis=0))]
                for member in members:
                    join = Join(int(start + pages[member]), int(start + pages[centre]), len(closeness))
                    if partition.join(join):
                        closeness[join] = round(float(np.clip(points[member] @ points[centre], 0, 1)), 4)
    return Grouping(partition.members(batch.is_page), partition.joins, _reasons(closeness, views))


def bic_means(points: Floats) -> Iterator[Numbers]:
    """Bisects with 2-means for as long as that raises the Bayesian information criterion."""
    pending = [np.arange(len(points))]
    while pending:
        members = pending.pop()
        side = _bisect(points[members]) if len(members) > 2 else np.zeros(len(members), bool)
        halves = [members[side], members[~side]]
        if side.any() and not side.all() and _bic([points[half] for half in halves]) > _bic([points[members]]):
            pending += halves
        else:
            yield members


def _graph(pages: slice, views: Mapping[str, View], measures: Mapping[str, Measure]) -> csr_array:
    """Pages come first. Each has edges to its associates and values, and values to those that are similar."""
    blocks, terms = [], list[str]()
    for kind, view in views.items():
        own = view.complete[pages]
        used = np.unique(own.indices)
        blocks.append(own[:, used])
        terms += [view.spell(column) if kind in LOCAL else "" for column in used.tolist()]
    edges = hstack(blocks, format="csr")
    rows, columns, weights = np.array(list(_similar_values(terms, measures))).reshape(-1, 3).T
    similar = csr_array((weights, (rows.astype(int), columns.astype(int))), (len(terms), len(terms)))
    return block_array([[None, edges], [edges.T, similar.maximum(similar.T)]], format="csr")


def _similar_values(terms: Sequence[str], measures: Mapping[str, Measure]) -> Iterator[tuple[int, int, float]]:
    by_attribute: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for number, term in enumerate(terms):
        attribute, _, value = term.partition(": ")
        if attribute in measures:
            by_attribute[attribute][number] = value
    for attribute, values in by_attribute.items():
        for number, value in values.items():
            for text, _, other in process.extract(value, values, scorer=fuzz.ratio, limit=_CLOSEST_VALUES):
                if other != number and (similarity := measures[attribute](value, text)) >= _SIMILAR:
                    yield number, other, similarity


def _walks(graph: csr_array, page_count: int) -> Floats:
    """A unit row for each page: how likely a walk with restarts from it is to reach each page."""
    transitions = diags_array(1 / graph.sum(axis=1)) @ graph
    # Many pages are projected at random to fewer dimensions, which keeps the distances between rows.
    targets = (
        np.eye(page_count)
        if page_count <= _DIMENSIONS
        else np.random.default_rng(0).standard_normal((page_count, _DIMENSIONS))
    )
    reach = np.vstack([targets, np.zeros((graph.shape[0] - page_count, targets.shape[1]))])
    points = np.zeros_like(targets)
    for step in range(1, _STEPS + 1):
        reach = transitions @ reach
        points += _RESTART * (1 - _RESTART) ** step * reach[:page_count]
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def _bisect(points: Floats) -> np.ndarray:
    """Starts from the split along the principal axis, so needs no seed."""
    centred = points - points.mean(axis=0)
    side = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    for _ in range(_MOST_ITERATIONS):
        if side.all() or not side.any():
            break
        one, other = points[side].mean(axis=0), points[~side].mean(axis=0)
        before, side = side, (points - (one + other) / 2) @ (one - other) > 0
        if (before == side).all():
            break
    return side


def _bic(clusters: Sequence[Floats]) -> float:
    """Of spherical Gaussians with one variance, as Pelleg and Moore's X-means has it."""
    count, dimensions = sum(map(len, clusters)), clusters[0].shape[1]
    scatter = sum(float(((points - points.mean(axis=0)) ** 2).sum()) for points in clusters)
    freedom = dimensions * (count - len(clusters))
    likelihood = sum(len(points) * log(len(points) / count) for points in clusters)
    likelihood -= count * dimensions / 2 * log(2 * pi * max(scatter / freedom, 1e-9)) + freedom / 2
    return likelihood - len(clusters) * (dimensions + 1) / 2 * log(count)


def _reasons(closeness: Mapping[Join, float], views: Mapping[str, View]) -> Reasons:
    first, second = np.array([join[:2] for join in closeness], np.int64).reshape(-1, 2).T
    shared = zip(*(view.shared(first, second) for view in views.values()), strict=True)
    return {
        join: (close, (Reason(RULE, close, sum(terms, ())),))
        for (join, close), terms in zip(closeness.items(), shared, strict=True)
    }
