import itertools

import numpy as np
import pytest

from mln.inference import InferenceError, most_probable
from mln.network import Network
from tests.mln.networks import dense_network, neg, pos, random_tree, score_of, scored_worlds, solvable_networks


@pytest.mark.parametrize("method", ["auto", "exact", "enumerate", "eliminate", "ilp", "search"])
def test_the_best_world_is_found(method):
    for network, weights in solvable_networks(40) + solvable_networks(15, hard=0.4):
        result = most_probable(network, weights, method)
        assert result.exact or method == "search"
        best = scored_worlds(network, weights)[1].max()
        assert score_of(network, weights, result.world) == pytest.approx(best, abs=1e-9)


def test_max_product_is_right_on_trees():
    for seed in range(40):
        network, weights = random_tree(seed)
        world = most_probable(network, weights, "maxproduct").world
        assert score_of(network, weights, world) == pytest.approx(scored_worlds(network, weights)[1].max(), abs=1e-4)


def test_max_product_keeps_hard_rules_on_loops():
    for network, weights in solvable_networks(30, hard=0.4):
        assert score_of(network, weights, most_probable(network, weights, "maxproduct").world) > -np.inf


def test_cost_counts_false_positive_and_true_negative_factors():
    network = Network.from_factors(1, [(0, [[pos(0)]]), (1, [[neg(0)]]), (2, [[pos(0)]], 2.0)])
    result = most_probable(network, [5.0, 1.0, -0.25])
    assert (result.world.tolist(), result.cost) == ([True], 1.5)
    assert result.summary().startswith("cost 1.50, exact")


def test_exact_turns_to_the_integer_program_where_search_only_finds_the_optimum():
    network, weights = dense_network(0, 27)
    exact, searched = most_probable(network, weights, "exact"), most_probable(network, weights)
    assert (exact.exact, exact.methods) == (True, {"ilp": 1})
    assert (searched.exact, searched.methods) == (False, {"search": 1})
    assert searched.cost == pytest.approx(exact.cost)
    with pytest.raises(InferenceError, match="use method 'exact'"):
        most_probable(network, weights, "eliminate")


def test_search_clusters_as_well_as_the_integer_program_under_hard_transitivity():
    random = np.random.default_rng(0)
    group = random.integers(3, size=16)
    number = {pair: atom for atom, pair in enumerate(itertools.combinations(range(16), 2))}
    factors = [
        (0, [[pos(atom)]], random.normal() + (group[a] == group[b]) * 1.6 - 0.8) for (a, b), atom in number.items()
    ]
    number |= {(b, a): atom for (a, b), atom in number.items()}
    triples = itertools.permutations(range(16), 3)
    factors += [(1, [[neg(number[a, b]), neg(number[b, c]), pos(number[a, c])]]) for a, b, c in triples]
    searched, exact = (most_probable(Network.from_factors(120, factors), [1, np.inf], m) for m in ("search", "ilp"))
    assert searched.cost == pytest.approx(exact.cost)


def test_a_latin_square_of_hard_rules_is_filled():
    atom = np.arange(7**3).reshape(7, 7, 7)
    lines = [*atom.transpose(0, 2, 1).reshape(-1, 7), *atom.transpose(1, 2, 0).reshape(-1, 7)]
    factors = [(0, [[neg(a), neg(b)]]) for line in lines for a, b in itertools.combinations(line, 2)]
    network = Network.from_factors(7**3, factors, [(cell, True) for cell in atom.reshape(-1, 7)])
    square = most_probable(network, [np.inf]).world.reshape(7, 7, 7)
    assert all((square.sum(axis) == 1).all() for axis in range(3))
