import io

import numpy as np
import pytest

from mln.export import write_wcnf
from mln.inference import most_probable
from mln.network import Network
from tests.mln.networks import neg, pos, scored_worlds, solvable_networks


def written(network, weights, names=None):
    text = io.StringIO()
    write_wcnf(network, weights, text, names)
    return text.getvalue().splitlines()


def test_the_format():
    network = Network.from_factors(2, [(0, [[neg(0), pos(1)]]), (1, [[pos(0)]])], [([0, 1], True)])
    assert written(network, [1.5, -0.25], ["A(X)", 'B("two\nlines")'])[1:] == [
        "c 1 A(X)",
        'c 2 B("two lines")',
        "1500000 -1 2 0",
        "250000 -1 0",
        "h -1 -2 0",
        "h 1 2 0",
    ]


def test_the_optimum_is_the_least_cost():
    for network, weights in solvable_networks(40):
        rows = [line.split() for line in written(network, weights) if not line.startswith("c")]
        clauses = [[2 * abs(int(item)) - 2 + (int(item) < 0) for item in row[1:-1]] for row in rows]
        read = Network.from_factors(100, [(slot, [clause]) for slot, clause in enumerate(clauses)])
        optimum = most_probable(read, [np.inf if row[0] == "h" else int(row[0]) / 1e6 for row in rows], "exact")
        worlds, scores = scored_worlds(network, weights)
        assert optimum.cost == pytest.approx(network.cost(weights, worlds[scores.argmax()]), abs=1e-4)
