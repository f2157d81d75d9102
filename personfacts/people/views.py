"""Pages as weighted terms, in several views: the words near the name, rare words, the people named, and so on."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mln.kernels import Array, kernel
from nlp.names import PersonName, fold
from personfacts.people.batch import Batch, Numbers
from personfacts.people.similarity import plain
from personfacts.people.sketch import FULL_NAME, SURNAME, Sketch, name_words
from personfacts.people.vocabulary import informativeness, is_rare, stem

Floats = NDArray[np.float64]
_TOKEN = re.compile(rf"[^\W_]{{2,}}|[{FULL_NAME}{SURNAME}]")
# Distances are in characters. Text before a mention counts as further away, and so does a bare surname.
_BEFORE = 1.5
_BARE_SURNAME = 100
_FAR = 10**6
# One person may fill most of a name's pages, so a term that many of them share is discounted only a little.
_SPREAD_EXPONENT = 0.25
_SHOWN_TERMS = 4


@dataclass(frozen=True)
class View:
    """A row of unit length for each node. No column serves two names; `spell` gives a column's term."""

    complete: csr_array
    spell: Callable[[int], str]

    @cached_property
    def matrix(self) -> csr_array:
        """Without the terms that only one node has, which add to no product."""
        matrix = self.complete.copy()
        matrix.data[np.bincount(matrix.indices)[matrix.indices] < 2] = 0
        matrix.eliminate_zeros()
        return matrix

    def cosines(self, first: Numbers, second: Numbers) -> Floats:
        """Quickest when `first` is sorted."""
        products, matrix = np.zeros(len(first)), self.matrix
        rows = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data
        _row_products(*rows, first, second, np.zeros(matrix.shape[1]), products)
        return products

    def shared(self, first: Numbers, second: Numbers) -> list[tuple[str, ...]]:
        """For each pair, the terms that add most to its cosine."""
        products = self.matrix[first].multiply(self.matrix[second]).tocoo()
        order = np.lexsort((-products.data.round(9), products.row))
        rows, columns = products.row[order], products.col[order]
        leading = rank_in_runs(rows) < _SHOWN_TERMS
        terms: list[tuple[str, ...]] = [()] * len(first)
        for row, column in zip(rows[leading].tolist(), columns[leading].tolist(), strict=True):
            terms[row] += (self.spell(column),)
        return terms


def rank_in_runs(keys: NDArray[np.integer]) -> Numbers:
    """Each item's place among the equal ones of a sorted array."""
    places = np.arange(len(keys))
    return places - np.maximum.accumulate(np.where(np.diff(keys, prepend=-1) != 0, places, 0))


def read_views(batch: Batch, given_names: Collection[str]) -> dict[str, View]:
    views = _word_views(batch, given_names)
    own_words = {name: name_words(name) for name in batch.names}

    def fact_words(node: Sketch) -> Iterator[tuple[str, float]]:
        for fact in node.facts:
            for word in plain(fact.value).split():
                if len(word) > 1 and word not in own_words[node.page.name]:
                    yield word, fact.probability * informativeness(word, given_names)

    def neighbours(kind: str, key: Callable[[str], str]) -> Callable[[Sketch], Iterable[tuple[str, float]]]:
        return lambda node: ((key(text), closeness) for text, closeness in node.neighbours.get(kind, {}).items())

    terms = {
        "people": neighbours("people", person_key),
        "bodies": neighbours("bodies", plain),
        "places": neighbours("places", plain),
        "values": lambda node: ((f"{fact.attribute}: {fact.normalized}", fact.probability) for fact in node.facts),
        "value-words": fact_words,
        "site": _sites,
    }
    return views | {name: term_view(batch, map(read, batch.nodes)) for name, read in terms.items()}


def term_view(batch: Batch, terms: Iterable[Iterable[tuple[str, float]]]) -> View:
    """From each node's terms with their weights."""
    columns: dict[tuple[int, str], int] = {}
    cells = [
        (node, columns.setdefault((owner, term), len(columns)), weight)
        for node, (owner, own) in enumerate(zip(batch.owner.tolist(), terms, strict=True))
        for term, weight in own
    ]
    rows, numbers, weights = np.array(cells).reshape(-1, 3).T
    spelled = [term for _, term in columns]
    matrix = _weighted(batch, rows.astype(np.int64), numbers.astype(np.int64), weights, np.ones(len(columns)))
    return View(matrix, spelled.__getitem__)


def person_key(name: str) -> str:
    """The initial and the surname, on which "Ann B. Lee" and "A. Lee" agree."""
    words = plain(name).split() or [name]
    return f"{words[0][0]}. {words[-1]}"


def host_of(address: str) -> str:
    """Of a URL or an email address."""
    try:
        return (urlsplit(address if "//" in address else f"//{address}").hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def _sites(node: Sketch) -> list[tuple[str, float]]:
    """A site that is the target's own, by its name or by their addresses. One such as Wikipedia has many namesakes."""
    addresses = [fact.normalized for fact in node.facts if fact.attribute in ("website", "email")]
    surname, url = PersonName.parse(node.page.name).surname, node.page.url.lower()
    if node.about != "subject" or "~" in url or surname in host_of(url):
        addresses.append(url)
    return [(host, 1.0) for host in sorted(set(map(host_of, addresses))) if host]


def _word_views(batch: Batch, given_names: Collection[str]) -> dict[str, View]:
    words, rows, capital, distance, spellings = _read_words(batch)
    stems = _numbered([stem(word) for word in spellings])[0]
    worth = np.array([informativeness(word, given_names) for word in spellings])
    rare = np.array([is_rare(word) for word in spellings], bool)

    # A column is a stem under one name. It takes its spelling and its worth from its first use there.
    _, firsts, columns = np.unique(batch.owner[rows] * len(stems) + stems[words], True, True)
    heads = words[firsts]
    own_words = [name_words(name) for name in batch.names]
    owners = batch.owner[rows[firsts]].tolist()
    is_own = np.array([spellings[w] in own_words[o] for w, o in zip(heads.tolist(), owners, strict=True)], bool)
    column_worth = np.where(is_own, 0.0, worth[heads])
    # Columns in order of first use give the same sums, and break ties alike, in any batch.
    order = np.argsort(firsts)
    columns, heads, column_worth = np.argsort(order)[columns], heads[order], column_worth[order]

    def view(weights: Floats, least: float) -> View:
        kept = (weights > least) & (column_worth[columns] > 0)
        matrix = _weighted(batch, rows[kept], columns[kept], weights[kept], column_worth)
        return View(matrix, lambda column: spellings[heads[column]])

    left = np.flatnonzero(capital[:-1] & capital[1:] & (rows[:-1] == rows[1:]))
    left = left[column_worth[columns[left]] + column_worth[columns[left + 1]] > 0]
    _, firsts, phrases = np.unique(columns[left] * len(heads) + columns[left + 1], True, True)
    examples = left[firsts]
    phrase_worth = np.minimum(0.2 + (worth[words[examples]] + worth[words[examples + 1]]) / 2, 1)
    return {
        "page": view(np.ones(len(words)), 0),
        "near": view(1 / (1 + (distance / 250) ** 2), 0.02),
        "close": view(1 / (1 + (distance / 70) ** 3), 0.1),
        "rare": view(rare[words] / (1 + distance / 600), 0.02),
        "phrases": View(
            _weighted(batch, rows[left], phrases, 1 / (1 + distance[left] / 1000), phrase_worth),
            lambda column: " ".join(spellings[word] for word in words[examples[column] : examples[column] + 2]),
        ),
    }


def _read_words(batch: Batch) -> tuple[Numbers, Numbers, NDArray[np.bool_], Floats, list[str]]:
    """For each word of each excerpt: its number, node, capital and distance from the target. Then the folded words."""
    numbering: dict[str, int] = {FULL_NAME: 0, SURNAME: 1}
    numbered = []
    for node in batch.nodes:
        found = _TOKEN.findall(node.excerpt)
        for token in dict.fromkeys(found):
            if token not in numbering:
                numbering[token] = len(numbering)
        numbered.append(np.fromiter(map(numbering.__getitem__, found), np.int64, len(found)))
    tokens = np.concatenate(numbered)
    rows = np.repeat(np.arange(len(numbered)), [len(own) for own in numbered])
    position = np.cumsum(np.array([len(token) + 1 for token in numbering])[tokens]) + rows * _FAR
    to_full, to_any = _distances(position, position[tokens == 0]), _distances(position, position[tokens <= 1])
    distance = np.minimum(to_full, to_any + _BARE_SURNAME)
    # A page that never names the target has only its words as a whole.
    distance[distance > _FAR / 2] = _FAR
    words, spellings = _numbered([fold(token) for token in numbering])
    capital = np.array([token[0].isupper() for token in numbering], bool)
    kept = tokens > 1
    return words[tokens[kept]], rows[kept], capital[tokens[kept]], distance[kept], spellings


def _numbered(words: Sequence[str]) -> tuple[Numbers, list[str]]:
    numbering = {word: number for number, word in enumerate(dict.fromkeys(words))}
    return np.array([numbering[word] for word in words], np.int64), list(numbering)


def _distances(positions: Numbers, anchors: Numbers) -> Floats:
    bounded = np.concatenate([[-np.inf], anchors, [np.inf]])
    following = np.searchsorted(bounded, positions)
    return np.minimum(positions - bounded[following - 1], _BEFORE * (bounded[following] - positions))


def _weighted(batch: Batch, rows: Numbers, columns: Numbers, weights: Floats, worth: Floats) -> csr_array:
    cells = rows.astype(np.int32), columns.astype(np.int32)
    matrix = csr_array((weights, cells), (len(batch.nodes), max(len(worth), 1)))
    rows = np.repeat(np.arange(len(batch.nodes)), np.diff(matrix.indptr))
    spread = np.bincount(matrix.indices, batch.is_page[rows], len(worth))[matrix.indices]
    distinctness = np.log((batch.page_counts[batch.owner][rows] + 10) / (spread + 0.5)) ** _SPREAD_EXPONENT
    matrix.data = np.log1p(2 * matrix.data) * worth[matrix.indices] * distinctness
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows] + 1e-12
    return matrix


@kernel
def _row_products(
    starts: Array, columns: Array, values: Array, first: Array, second: Array, dense: Array, products: Array
) -> int:
    spread = -1
    for pair in range(len(first)):
        if first[pair] != spread:
            if spread >= 0:
                for cell in range(starts[spread], starts[spread + 1]):
                    dense[columns[cell]] = 0.0
            spread = first[pair]
            for cell in range(starts[spread], starts[spread + 1]):
                dense[columns[cell]] = values[cell]
        total = 0.0
        for cell in range(starts[second[pair]], starts[second[pair] + 1]):
            total += values[cell] * dense[columns[cell]]
        products[pair] = total
    return 0
