import numpy as np
import pytest

from mln.network import Network
from tests.mln.networks import neg, pos, random_network, truths

SMALL = Network.from_factors(
    4, [(0, [[pos(0), neg(1)]]), (1, [[pos(2)], [neg(3), pos(0)]], 2.0)], [([1, 2], True), ([3], True)]
)


def test_concatenate_renumbers_atoms_and_slots():
    joined = Network.concatenate([SMALL, SMALL], [[0, 1], [5, 0]])
    assert joined.factor_slot.tolist() == [0, 1, 5, 0]
    assert joined.clauses_of(3) == [[pos(6)], [neg(7), pos(4)]]
    assert joined.atoms_of_block(2) == [5, 6]


def test_restrict_keeps_whole_factors_and_loosens_cut_blocks():
    kept = SMALL.restrict(np.array([True, False, True, True]))
    assert (kept.atom_count, kept.factor_scale.tolist()) == (3, [2.0])
    assert kept.clauses_of(0) == [[pos(1)], [neg(2), pos(0)]]
    assert (kept.block_atoms.tolist(), kept.block_exact.tolist()) == ([1, 2], [False, True])


def test_satisfied_agrees_with_the_oracle():
    for seed in range(20):
        network, _ = random_network(seed)
        world = np.random.default_rng(seed).random(8) < 0.5
        assert (network.satisfied(world) == truths(network, world[None])[0]).all()


def test_breaking_a_hard_factor_costs_infinity():
    assert SMALL.cost([np.inf, -1], np.array([True, False, True, True])) == 2
    assert SMALL.cost([np.inf, -1], np.array([False, True, False, True])) == np.inf


@pytest.mark.parametrize(
    ("factors", "blocks"), [([(0, [[pos(2)]])], []), ([(-1, [[pos(0)]])], []), ([], [([0], True), ([0, 1], True)])]
)
def test_arrays_that_do_not_fit_are_refused(factors, blocks):
    with pytest.raises(ValueError, match="do not fit"):
        Network.from_factors(2, factors, blocks)
