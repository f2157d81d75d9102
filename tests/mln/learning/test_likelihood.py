import numpy as np
import pytest
from scipy.optimize import minimize

from mln.learning import bp_likelihood, diagonal_newton
from mln.learning.bethe import BetheLikelihood
from mln.learning.objective import Prior, Watch
from mln.network import Network
from tests.mln.networks import finite_differences, log_likelihood, pos, random_tree, scored_worlds, solvable_networks


def drawn_labels(network, weights, seed, hidden):
    random = np.random.default_rng(seed)
    worlds, scores = scored_worlds(network, weights)
    world = worlds[(scores + random.gumbel(size=len(scores))).argmax()]
    return np.where(random.random(len(world)) < hidden, -1, world).astype(np.int8)


def bethe_loss(network, weights, labels):
    return BetheLikelihood(network, labels, Prior.of(network, weights, True, 0, 0, 0), Watch(1, None, None)).loss


def test_the_bethe_likelihood_is_exact_on_trees():
    for seed in range(20):
        network, weights = random_tree(seed)
        labels = drawn_labels(network, weights, seed, hidden=0.3 * (seed % 2))
        value = -bethe_loss(network, weights, labels)(weights)[0]
        assert value == pytest.approx(log_likelihood(network, weights, labels), abs=1e-6)


def test_the_bethe_gradient_matches_finite_differences_on_loops():
    for seed, (network, weights) in enumerate(solvable_networks(15, hard=0, strength=0.5)):
        loss = bethe_loss(network, weights, drawn_labels(network, weights, seed, hidden=0.4))
        assert loss(weights)[1] == pytest.approx(finite_differences(loss, weights), abs=1e-4)


@pytest.mark.parametrize("hidden", [0, 0.3])
@pytest.mark.parametrize(("learner", "tolerance"), [(bp_likelihood, 0.005), (diagonal_newton, 0.08)])
def test_learners_find_the_exact_optimum_over_several_databases(learner, tolerance, hidden):
    trees = [random_tree(seed, 4)[0] for seed in range(15)]
    truth = np.array([1.0, -1.0, 0.5, 2.0, 0.0, -0.5, np.inf, -np.inf])
    labels = [drawn_labels(tree, truth, seed, hidden) for seed, tree in enumerate(trees)]

    def objective(soft):
        weights = np.append(soft, truth[6:])
        return 0.5 * soft @ soft - sum(log_likelihood(t, weights, y) for t, y in zip(trees, labels, strict=True))

    start = np.append(np.zeros(6), truth[6:])
    learned = learner(Network.concatenate(trees), np.concatenate(labels), start, l2=1.0)
    assert learned[:6] == pytest.approx(minimize(objective, learned[:6], tol=1e-3).x, abs=tolerance)


@pytest.mark.parametrize("learner", [bp_likelihood, diagonal_newton])
def test_l1_gives_exact_zeros_and_fixed_slots_stay(learner):
    network = Network.from_factors(208, [(min(atom // 4, 2), [[pos(atom)]]) for atom in range(208)])
    learned = learner(network, [1, 1, 1, 0] * 52, 0.7, free=[False, True, True], l1=2)
    assert learned[:2].tolist() == [0.7, 0]
    assert learned[2] == pytest.approx(np.log(148 / 52), abs=0.03)
