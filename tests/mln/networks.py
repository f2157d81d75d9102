"""Seeded random ground networks, and an oracle that lists their worlds and shares no code with the engine."""

import itertools
import math

import numpy as np

from mln.network import Network

SOFT_SLOTS = 6
HARD, NEVER = SOFT_SLOTS, SOFT_SLOTS + 1


def pos(atom):
    return 2 * atom


def neg(atom):
    return 2 * atom + 1


def random_network(seed, atoms=8, factors=12, hard=0.12, strength=1.5):
    """Mostly short clauses, with CNFs, repeated and opposite literals, empty factors, scales and blocks."""
    random = np.random.default_rng(seed)
    listed = []
    for _ in range(factors):
        clause_count = random.choice([0, 1, 2, 3, 5], p=[0.02, 0.6, 0.2, 0.12, 0.06])
        lengths = random.choice(5, clause_count, p=[0.01, 0.3, 0.39, 0.2, 0.1])
        clauses = [random.integers(2 * atoms, size=length).tolist() for length in lengths]
        slot = random.choice([HARD, HARD, HARD, NEVER]) if random.random() < hard else random.integers(SOFT_SLOTS)
        listed.append((slot, clauses, random.choice([1.0, 1.0, 0.5, -1.2])))
    shuffled = random.permutation(atoms).tolist()
    candidates = [shuffled[:3], shuffled[3:5], shuffled[5:6]]
    blocks = [(members, random.random() < 0.5) for members in candidates if random.random() < 0.4]
    weights = np.append(random.normal(0, strength, SOFT_SLOTS), [np.inf, -np.inf])
    return Network.from_factors(atoms, listed, blocks), weights


def solvable_networks(count, **options):
    candidates = (random_network(seed, **options) for seed in itertools.count())
    return list(itertools.islice((case for case in candidates if len(scored_worlds(*case)[0])), count))


def truths(network, worlds):
    """Worlds by factors."""
    table = np.ones((len(worlds), network.factor_count), bool)
    for factor in range(network.factor_count):
        for clause in network.clauses_of(factor):
            literals = np.array(clause, int)
            table[:, factor] &= (worlds[:, literals // 2] != literals % 2).any(axis=1)
    return table


def scored_worlds(network, weights):
    """The valid worlds and their log-scores."""
    worlds = (np.arange(2**network.atom_count)[:, None] >> np.arange(network.atom_count) & 1).astype(bool)
    weight, table = np.asarray(weights, float)[network.factor_slot], truths(network, worlds)
    hard = np.isinf(weight)
    valid = (table[:, hard] == (weight[hard] > 0)).all(axis=1)
    for block, exact in enumerate(network.block_exact):
        true = worlds[:, network.atoms_of_block(block)].sum(axis=1)
        valid &= (true == 1) if exact else (true <= 1)
    return worlds[valid], table[valid][:, ~hard] @ (weight[~hard] * network.factor_scale[~hard])


def true_marginals(network, weights):
    worlds, scores = scored_worlds(network, weights)
    chances = np.exp(scores - scores.max())
    return chances @ worlds / chances.sum()


def score_of(network, weights, world):
    worlds, scores = scored_worlds(network, weights)
    matches = scores[(worlds == world).all(axis=1)]
    return matches[0] if len(matches) else -math.inf


def log_likelihood(network, weights, labels):
    worlds, scores = scored_worlds(network, weights)
    agrees = ((worlds == labels) | (labels < 0)).all(axis=1)
    return np.logaddexp.reduce(scores[agrees]) - np.logaddexp.reduce(scores)


def random_tree(seed, variables=5):
    """Lone atoms and blocks joined in a tree, each edge by several clauses."""
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 1, 3], variables)
    members = [list(range(end - size, end)) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]

    def literal(variable):
        return 2 * random.choice(members[variable]) + random.integers(2)

    factors = [(random.integers(SOFT_SLOTS), [[literal(variable)]]) for variable in range(variables)]
    child = 1
    while child < variables:
        scope = [random.integers(child), *range(child, min(variables, child + random.integers(1, 3)))]
        factors += [(random.integers(SOFT_SLOTS), [[literal(v) for v in scope]]) for _ in range(random.integers(1, 4))]
        child = scope[-1] + 1
    if random.random() < 0.5:
        factors[-1] = (HARD, factors[-1][1])
    blocks = [(atoms, random.random() < 0.5) for atoms in members if len(atoms) > 1]
    weights = np.append(random.normal(0, 1.5, SOFT_SLOTS), [np.inf, -np.inf])
    return Network.from_factors(int(sizes.sum()), factors, blocks), weights


def dense_network(seed, atoms=40):
    """Too wide for variable elimination."""
    random = np.random.default_rng(seed)
    pairs = itertools.combinations(range(atoms), 2)
    factors = [(random.integers(4), [[2 * atom + random.integers(2) for atom in pair]]) for pair in pairs]
    return Network.from_factors(atoms, factors), np.array([0.3, -0.2, 0.1, 1.6])


def finite_differences(loss, weights):
    """The slope of `loss(weights)[0]` along each soft slot."""
    return [(loss(weights + step)[0] - loss(weights - step)[0]) / 2e-4 for step in 1e-4 * np.eye(len(weights))]
