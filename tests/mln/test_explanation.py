import itertools

import numpy as np
import pytest

from mln.explanation import contributions
from mln.network import Network
from tests.mln.networks import neg, pos, random_network, truths


@pytest.mark.parametrize("certain", [True, False])
def test_a_share_is_the_weight_times_the_expected_change_in_truth(certain):
    worlds = np.array(list(itertools.product([False, True], repeat=6)))
    for seed in range(20):
        network, weights = random_network(seed, atoms=6, hard=0)
        network = network.select(np.ones(network.factor_count, bool), np.zeros(len(network.block_exact), bool))
        chances = np.random.default_rng(seed).random(6).round(0 if certain else 3)
        found = contributions(network, weights, chances)
        for atom in range(6):
            signed = np.where(worlds, chances, 1 - chances)
            signed[:, atom] = np.where(worlds[:, atom], 1, -1)
            expected = (
                signed.prod(axis=1) @ truths(network, worlds) * weights[network.factor_slot] * network.factor_scale
            )
            shares = np.bincount(found.factor[found.of(atom)], found.value[found.of(atom)], network.factor_count)
            assert shares == pytest.approx(expected, abs=1e-12)
            assert found.by_slot().toarray()[atom] == pytest.approx(np.bincount(network.factor_slot, expected, 8))


def test_an_atom_in_a_block_is_compared_with_none_of_the_block():
    network = Network.from_factors(2, [(0, [[pos(0), pos(1)]])], [([0, 1], False)])
    assert contributions(network, [2.0], [0.4, 0.4]).value.tolist() == [2, 2]


def test_a_hard_factor_counts_only_where_it_decides():
    network = Network.from_factors(3, [(0, [[neg(0), neg(1)]]), (0, [[pos(1), pos(2)]])])
    found = contributions(network, [np.inf], [1, 0.1, 0.5])
    assert (found.atom.tolist(), found.factor.tolist(), found.value.tolist()) == ([1], [0], [-np.inf])
