import itertools

import numpy as np
import pytest

from mln.inference import MAP_METHODS, MARGINAL_METHODS, Contradiction, marginals, most_probable
from mln.network import Network
from tests.mln.networks import neg, pos, random_network, scored_worlds

QUESTIONS = [(marginals, method) for method in MARGINAL_METHODS] + [(most_probable, method) for method in MAP_METHODS]


@pytest.mark.parametrize(("question", "method"), QUESTIONS)
def test_three_pigeons_in_two_holes_are_named_without_the_bystanders(question, method):
    apart = [(0, [[neg(2 * a + hole), neg(2 * b + hole)]]) for a, b in [(0, 1), (0, 2), (1, 2)] for hole in (0, 1)]
    bystanders = [(0, [[pos(0), pos(6)]]), (1, [[pos(1)]])]
    network = Network.from_factors(
        9, bystanders + apart, [([7, 8], True), ([0, 1], True), ([2, 3], True), ([4, 5], True)]
    )
    with pytest.raises(Contradiction, match="contradict") as caught:
        question(network, [np.inf, 1.0], method)
    found = caught.value
    assert (found.factors, found.blocks, found.atoms) == ([2, 3, 4, 5, 6, 7], [1, 2, 3], [0, 1, 2, 3, 4, 5])
    assert found.proven


def test_a_chain_of_implications_is_traced():
    factors = [[pos(0)], [neg(0), pos(1)], [neg(1), pos(3)], [neg(1), pos(2)], [neg(2)]]
    with pytest.raises(Contradiction) as caught:
        marginals(Network.from_factors(4, [(0, [clause]) for clause in factors]), [np.inf])
    assert (caught.value.factors, caught.value.atoms) == ([0, 1, 3, 4], [0, 1, 2])


def test_what_is_named_cannot_hold():
    cases = (random_network(seed, hard=0.6) for seed in itertools.count())
    for network, weights in itertools.islice((case for case in cases if not len(scored_worlds(*case)[0])), 40):
        with pytest.raises(Contradiction) as caught:
            marginals(network, weights)
        factors = np.isin(np.arange(network.factor_count), caught.value.factors)
        blocks = np.isin(np.arange(len(network.block_exact)), caught.value.blocks)
        assert len(scored_worlds(network.select(factors, blocks), weights)[0]) == 0
