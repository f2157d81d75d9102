import math

import numpy as np
import pytest

from mln.inference import Contradiction, Interrupted
from mln.learning import pseudo_likelihood, pseudo_log_likelihood
from mln.learning.pseudolikelihood import PseudoLikelihood
from mln.network import Network
from tests.mln.networks import finite_differences, neg, pos, scored_worlds, solvable_networks


def labelled_networks(count):
    for number, (network, weights) in enumerate(solvable_networks(count)):
        worlds = scored_worlds(network, weights)[0]
        yield network, weights, worlds[7 * number % len(worlds)].astype(np.int8)


def by_definition(network, weights, labels, atom_weight):
    worlds, scores = scored_worlds(network, weights)
    variables = [network.atoms_of_block(block) for block in range(len(network.block_exact))]
    variables += [[atom] for atom in range(network.atom_count) if atom not in network.block_atoms]
    own = scores[(worlds == labels).all(axis=1)][0]
    rivals = [scores[np.delete(worlds == labels, atoms, axis=1).all(axis=1)] for atoms in variables]
    return sum(
        atom_weight[min(atoms)] * (own - np.logaddexp.reduce(r)) for atoms, r in zip(variables, rivals, strict=True)
    )


def units(count, slot=0):
    return Network.from_factors(count, [(slot, [[pos(atom)]]) for atom in range(count)])


def test_the_value_is_as_defined_and_the_gradient_matches_finite_differences():
    importance = np.linspace(0.5, 2, 8)
    for network, weights, labels in labelled_networks(80):
        value = pseudo_log_likelihood(network, labels, weights, importance)
        assert value == pytest.approx(by_definition(network, weights, labels, importance), abs=1e-9)
        loss = PseudoLikelihood(network, labels, weights, importance).loss
        assert loss(weights)[1] == pytest.approx(finite_differences(loss, weights), abs=1e-6)


@pytest.mark.parametrize(("l1", "l2"), [(0, 0.1), (0.7, 0), (0.3, 0.2)])
def test_the_result_meets_the_optimality_conditions(l1, l2):
    cases = list(labelled_networks(30))
    network = Network.concatenate([case[0] for case in cases])
    labels, start = np.concatenate([case[2] for case in cases]), cases[0][1]
    learned = pseudo_likelihood(network, labels, start, l1=l1, l2=l2, mean=0.1, tolerance=1e-12)
    assert (learned[6:] == [np.inf, -np.inf]).all()
    offset = learned[:6] - 0.1
    gradient = PseudoLikelihood(network, labels, learned, None).loss(learned)[1][:6] + l2 * offset
    assert np.where(offset == 0, np.maximum(abs(gradient) - l1, 0), gradient + l1 * np.sign(offset)) == pytest.approx(
        0, abs=1e-4
    )


def test_a_unit_clause_learns_the_log_odds_of_the_labelled_atoms():
    assert pseudo_likelihood(units(6), [1, 1, 1, 0, -1, -1]) == pytest.approx([math.log(3)], abs=1e-4)


def test_an_exactly_one_block_learns_the_ratio_of_its_values():
    factors = [(0, [[pos(3 * block)]]) for block in range(4)]
    network = Network.from_factors(12, factors, [(range(3 * block, 3 * block + 3), True) for block in range(4)])
    labels = [1, 0, 0, 1, -1, -1, 0, 1, 0, 0, 0, 1]
    assert pseudo_likelihood(network, labels) == pytest.approx([math.log(2)], abs=1e-4)


def test_a_factor_that_rests_on_an_unlabelled_atom_is_left_out():
    network = Network.from_factors(2, [(0, [[pos(0), pos(1)]])])
    assert pseudo_log_likelihood(network, [1, -1], [3.0]) == pytest.approx(math.log(0.5))


def test_l1_gives_exact_zeros_and_fixed_slots_stay():
    network = Network.concatenate([units(4), units(4, 1), units(40, 2)])
    learned = pseudo_likelihood(network, [1, 1, 1, 0] * 12, [0.7, 0.7, 0.7], free=[False, True, True], l1=2)
    assert learned[:2].tolist() == [0.7, 0]
    assert learned[2] == pytest.approx(math.log(28 / 12), abs=1e-3)


def test_labels_that_break_a_hard_rule_are_refused():
    network = Network.from_factors(4, [(0, [[pos(2)]]), (1, [[neg(0), pos(1)]])], [([2, 3], False)])
    for labels, factors, blocks in [([1, 0, 0, 0], [1], []), ([0, 0, 1, 1], [], [0])]:
        with pytest.raises(Contradiction, match="labels break") as caught:
            pseudo_likelihood(network, labels, [0, np.inf])
        assert (caught.value.factors, caught.value.blocks) == (factors, blocks)


def test_ctrl_c_carries_the_weights_so_far():
    def progress(fraction, note):
        if fraction > 0:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        pseudo_likelihood(units(4), [1, 1, 1, 0], progress=progress)
    assert 0 < caught.value.result[0] < math.log(3)


def test_no_time_leaves_the_start():
    assert pseudo_likelihood(units(4), [1, 1, 1, 0], 0.25, time_limit=0).tolist() == [0.25]
