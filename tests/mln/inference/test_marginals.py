import itertools

import numpy as np
import pytest

from mln.inference import MARGINAL_METHODS, InferenceError, marginals
from mln.network import Network
from tests.mln.networks import dense_network, neg, pos, random_tree, solvable_networks, true_marginals

INF = np.inf
KNOWN = {
    "hard conjunction": (Network.from_factors(2, [(0, [[pos(0)], [pos(1)]])]), [INF], [1, 1]),
    "hard disjunction": (Network.from_factors(2, [(0, [[pos(0), pos(1)]])]), [INF], [2 / 3, 2 / 3]),
    "lone unit clause": (Network.from_factors(1, [(0, [[pos(0)]])]), [1.0], [0.7311]),
    "exactly one of two": (
        Network.from_factors(2, [(0, [[pos(0)]]), (1, [[pos(1)]])], [([0, 1], True)]),
        [1.0, 0.5],
        [0.6225, 0.3775],
    ),
    "atoms in no factor": (Network.from_factors(3, [], [([0, 2], False)]), [], [1 / 3, 1 / 2, 1 / 3]),
    "no atoms": (Network.from_factors(0, []), [], []),
}


@pytest.mark.parametrize("method", MARGINAL_METHODS)
@pytest.mark.parametrize("case", KNOWN)
def test_small_cases_with_known_answers(case, method):
    network, weights, expected = KNOWN[case]
    tolerance = 0.01 if method in ("gibbs", "mcsat") else 1e-4
    assert marginals(network, weights, method).probabilities == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("method", ["auto", "exact", "enumerate", "eliminate"])
def test_exact_methods_agree_with_the_oracle(method):
    for network, weights in solvable_networks(100) + solvable_networks(10, atoms=12, factors=25, strength=300):
        result = marginals(network, weights, method)
        assert result.exact
        assert result.probabilities == pytest.approx(true_marginals(network, weights), abs=1e-9)


@pytest.mark.parametrize("method", ["gibbs", "mcsat"])
def test_samplers_agree_with_the_oracle(method):
    for network, weights in solvable_networks(25) + solvable_networks(15, hard=0.4):
        result = marginals(network, weights, method)
        assert result.converged
        assert result.probabilities == pytest.approx(true_marginals(network, weights), abs=0.02)


def equivalence(slot, one, other):
    return (slot, [[neg(one), pos(other)], [pos(one), neg(other)]])


@pytest.mark.parametrize(("method", "weight"), [("gibbs", INF), ("mcsat", INF), ("mcsat", 15.0)])
def test_samplers_cross_a_long_chain_of_equivalences(method, weight):
    network = Network.from_factors(50, [equivalence(0, atom, atom + 1) for atom in range(49)] + [(1, [[pos(0)]])])
    result = marginals(network, [weight, 1.0], method, samples=10_000)
    assert result.probabilities == pytest.approx(0.731, abs=0.02)


def test_samplers_keep_hard_transitivity():
    number = {pair: atom for atom, pair in enumerate(itertools.combinations(range(5), 2))}
    number |= {(b, a): atom for (a, b), atom in number.items()}
    triples = itertools.permutations(range(5), 3)
    factors = [(0, [[neg(number[a, b]), neg(number[b, c]), pos(number[a, c])]]) for a, b, c in triples]
    network = Network.from_factors(10, factors + [(1, [[pos(atom)]], atom / 10) for atom in range(10)])
    result = marginals(network, [INF, 0.5], "mcsat", samples=30_000)
    assert result.probabilities == pytest.approx(true_marginals(network, [INF, 0.5]), abs=0.02)


def test_belief_propagation_is_right_on_trees():
    for seed in range(60):
        network, weights = random_tree(seed)
        result = marginals(network, weights, "bp")
        assert result.converged
        assert result.probabilities == pytest.approx(true_marginals(network, weights), abs=1e-5)


def test_belief_propagation_is_close_on_weak_loops():
    for seed in range(10):
        network, weights = dense_network(seed, 10)
        expected = true_marginals(network, weights / 2)
        assert marginals(network, weights / 2, "bp").probabilities == pytest.approx(expected, abs=0.01)


def test_copies_of_a_component_share_an_answer_and_near_copies_do_not():
    def pair(literal, scale, exact):
        return Network.from_factors(3, [(0, [[pos(0), literal]], scale)], [([1, 2], exact)])

    parts = [pair(*choice) for choice in itertools.product([pos(1), neg(1), pos(2)], [1, 2], [True, False])] * 2
    result = marginals(Network.concatenate(parts), [1.0])
    assert result.methods == {"eliminate": 24}
    assert result.probabilities == pytest.approx(np.concatenate([true_marginals(part, [1.0]) for part in parts]))


def test_a_long_chain_with_a_hub_is_solved_exactly():
    factors = [equivalence(0, atom, atom + 1) for atom in range(1, 20_000)]
    factors += [equivalence(0, 0, atom) for atom in range(1, 20_000)]
    result = marginals(Network.from_factors(20_001, factors), [0.5])
    assert result.exact
    assert result.probabilities == pytest.approx(0.5, abs=1e-9)


def test_auxiliary_atoms_do_not_count_against_enumeration():
    chains = [[[pos(atom), 2 * atom + 2 + (signs >> atom & 1)] for atom in range(7)] for signs in range(5)]
    network = Network.from_factors(8, [(0, clauses) for clauses in chains])
    expected = true_marginals(network, [1.0])
    assert marginals(network, [1.0], "enumerate").probabilities == pytest.approx(expected, abs=1e-9)


def test_auto_picks_a_method_for_each_component():
    wide, weights = dense_network(0)
    result = marginals(Network.concatenate([wide, Network.from_factors(1, [(0, [[pos(0)]])])]), weights)
    assert result.methods == {"eliminate": 1, "mcsat": 1}
    assert not result.exact
    assert 0 < result.error < 0.05
    assert result.summary().startswith("approximate, converged")


@pytest.mark.parametrize("method", ["exact", "enumerate"])
def test_exact_methods_refuse_a_wide_component(method):
    with pytest.raises(InferenceError, match="component of 40 atoms"):
        marginals(*dense_network(0), method)


def test_results_depend_on_the_seed_but_not_on_order_batching_or_threads():
    network, weights = dense_network(1)
    alone = marginals(network, weights).probabilities
    factors = [(network.factor_slot[f], network.clauses_of(f)) for f in reversed(range(network.factor_count))]
    batch = Network.concatenate([dense_network(2)[0], Network.from_factors(40, factors), dense_network(3)[0]])
    assert (marginals(batch, weights, threads=2).probabilities[40:80] == alone).all()
    assert (marginals(network, weights, seed=1).probabilities != alone).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1.0]}, "4 weight slots"),
        ({"weights": [1, 1, np.nan, 1]}, "slot 2 is not a number"),
        ({"weights": [1, 1, 1e200, 1]}, "make the rule hard"),
        ({"method": "ilp"}, "choose from"),
        ({"samples": 0}, "samples"),
        ({"threads": 0}, "threads"),
        ({"time_limit": -1}, "time limit"),
    ],
)
def test_bad_arguments_are_named(options, message):
    network, weights = dense_network(0, 8)
    with pytest.raises(ValueError, match=message):
        marginals(network, **{"weights": weights} | options)
