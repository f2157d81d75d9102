"""Markov chain moves that keep every hard clause and block, and leave `exp(beta * score)` exactly invariant."""

import math
from typing import NamedTuple

import numpy as np

from mln.inference.model import Model
from mln.inference.randomness import below, fraction, mixed, next_bits, uniform
from mln.inference.state import SCORE, SLICED, WORK, State, Walker, atom_range, flip, true_atom, true_count
from mln.kernels import Array

# Lighter clauses hardly slow single-atom moves, so MC-SAT gives slice variables only to those from this weight up.
SLICE_WEIGHT = 1.5
_CERTAIN = 30.0

# An atom's mark during a cluster move.
_UNTOUCHED, _CHANGED, _RESTORED = 0, 1, 2
# A repair is an atom to flip, -1 if there is none left to flip, or this if nothing needs repair.
_NOTHING = -2


class Key(NamedTuple):
    """All random choices of one cluster move, as a hash of numbers relative to where it starts."""

    bits: np.uint64
    atom: int
    clause: int


def gibbs_sweep(
    model: Model, state: State, walker: Walker, component: int, beta: float, penalty: float, sums: Array
) -> None:
    """Resample each variable given the rest, adding each atom's conditional probability to `sums`.

    A false hard clause costs `penalty`, which is infinite for sampling.
    """
    for variable in range(model.component_variables[component], model.component_variables[component + 1]):
        atom = model.variable_start[variable]
        log_odds = beta * _net(state.gain[atom], state.harm[atom], penalty)
        if model.variable_start[variable + 1] - atom > 1:
            _resample_block(model, state, walker, variable, beta, penalty, sums)
        elif log_odds < -_CERTAIN:
            sums[atom] += state.value[atom]
        else:
            chance = 1 / (1 + math.exp(-log_odds))
            sums[atom] += 1 - chance if state.value[atom] else chance
            if uniform(walker.generator) < chance:
                flip(model, state, walker, atom)
    first, last = atom_range(model, component)
    walker.totals[WORK] += 2 * (last - first)


def _net(gain: float, harm: int, penalty: float) -> float:
    return gain - penalty * harm if harm else gain


def _resample_block(
    model: Model, state: State, walker: Walker, variable: int, beta: float, penalty: float, sums: Array
) -> None:
    first, last = model.variable_start[variable], model.variable_start[variable + 1]
    broken = 0
    holder = true_atom(model, state, variable)
    if holder >= 0:
        broken = state.harm[holder]
        flip(model, state, walker, holder)
    none = beta * _net(0.0, broken, penalty) if model.optional[variable] else -np.inf
    top = none
    for atom in range(first, last):
        walker.odds[atom - first] = beta * _net(state.gain[atom], broken + state.harm[atom], penalty)
        top = max(top, walker.odds[atom - first])
    total = math.exp(none - top)
    for index in range(last - first):
        walker.odds[index] = math.exp(walker.odds[index] - top)
        total += walker.odds[index]
    draw = uniform(walker.generator) * total - math.exp(none - top)
    chosen = -1
    for atom in range(first, last):
        sums[atom] += walker.odds[atom - first] / total
        if draw >= 0 and walker.odds[atom - first] > 0:
            chosen = atom
        draw -= walker.odds[atom - first]
    if chosen >= 0:
        flip(model, state, walker, chosen)


def list_bound_atoms(model: Model, state: State, walker: Walker, component: int) -> int:
    """List the atoms in binding clauses, where cluster moves start."""
    first, last = atom_range(model, component)
    count = 0
    for atom in range(first, last):
        if state.binding_end[atom] > state.place_start[atom]:
            walker.bound_atoms[count] = atom
            count += 1
    return count


def move_budget(state: State, walker: Walker, bound_count: int) -> float:
    """The work to spend on cluster moves after a sweep: as much again, and more for atoms that hard rules held."""
    budget = walker.totals[WORK]
    for atom in walker.bound_atoms[:bound_count]:
        if state.harm[atom] > 0:
            budget += state.place_end[atom] - state.place_start[atom]
    return budget


def cluster_move(model: Model, state: State, walker: Walker, bound_count: int, beta: float) -> None:
    """One step of MC-SAT, with an exact move in place of SampleSAT.

    Each true binding clause joins the slice with probability `1 - exp(-weight)`. One or two atoms flip, and further
    flips repair the slice. The result stands if it passes a Metropolis test on the remaining weights, and if the same
    start and the same random choices lead back, which makes the move its own inverse.
    """
    atom = walker.bound_atoms[below(walker.generator, bound_count)]
    partner = _partner(model, state, walker, atom) if uniform(walker.generator) < 0.5 else atom
    walker.totals[WORK] += 4
    if partner < 0:
        return
    key = Key(next_bits(walker.generator), atom, state.places[state.place_start[atom]] >> 1)
    score, walker.totals[SLICED] = walker.totals[SCORE], 0.0
    count, accepted = _spread(model, state, walker, atom, partner, key, beta, 0)
    if accepted:
        rest = walker.totals[SCORE] - score - walker.totals[SLICED]
        accepted = uniform(walker.generator) < math.exp(beta * rest)
    if accepted:
        both, returned = _spread(model, state, walker, atom, partner, key, beta, count)
        accepted = returned and both == 2 * count
    for changed in walker.flipped[:count]:
        if accepted or state.mark[changed] == _CHANGED:
            flip(model, state, walker, changed)
        state.mark[changed] = _UNTOUCHED


def _partner(model: Model, state: State, walker: Walker, atom: int) -> int:
    """A random atom to trade places with `atom` in its block or in a binding clause, or -1 if that one cannot."""
    first, last = model.variable_start[model.variable_of[atom]], model.variable_start[model.variable_of[atom] + 1]
    if last - first > 1 and uniform(walker.generator) < 0.5:
        other = first + below(walker.generator, last - first)
        return other if state.value[other] != state.value[atom] else -1
    begin = state.place_start[atom]
    place = state.places[begin + below(walker.generator, state.binding_end[atom] - begin)]
    begin, end = model.clause_start[place >> 1], model.clause_start[(place >> 1) + 1]
    literal = model.literals[begin + below(walker.generator, end - begin - 1)]
    if literal >> 1 == atom:
        literal = model.literals[end - 1]
    return literal >> 1 if state.value[literal >> 1] ^ literal & 1 != state.value[atom] ^ place & 1 else -1


def _spread(
    model: Model, state: State, walker: Walker, atom: int, partner: int, key: Key, beta: float, count: int
) -> tuple[int, bool]:
    """Flip and repair, listing flips from `walker.flipped[count]`. Returns the list's end and whether all is repaired.

    With a `count` above zero this is the way back, which fails as soon as it leaves the atoms of the way out.
    """
    movable = _CHANGED if count else _UNTOUCHED
    done = count
    place = 0
    following = atom
    while True:
        if following < 0 or state.mark[following] != movable:
            return count, False
        _flip_in_slice(model, state, walker, following)
        state.mark[following] += 1
        walker.flipped[count] = following
        count += 1
        following = partner if state.mark[partner] == movable else _NOTHING
        while following == _NOTHING:
            if done == count:
                return count, True
            changed = walker.flipped[done]
            following = _block_repair(model, state, changed, key, movable + 1)
            while following == _NOTHING and state.place_start[changed] + place < state.binding_end[changed]:
                clause = state.places[state.place_start[changed] + place] >> 1
                place += 1
                if true_count(state, clause) == 0:
                    following = _clause_repair(model, state, clause, key, beta, movable + 1)
            if following == _NOTHING:
                done += 1
                place = 0


def _flip_in_slice(model: Model, state: State, walker: Walker, atom: int) -> None:
    for place in state.places[state.place_start[atom] : state.binding_end[atom]]:
        holds = state.value[atom] ^ place & 1
        if true_count(state, place >> 1) == holds and model.weight[place >> 1] < np.inf:
            walker.totals[SLICED] += (1 - 2 * holds) * model.weight[place >> 1]
    walker.totals[WORK] += state.binding_end[atom] - state.place_start[atom]
    flip(model, state, walker, atom)


def _preferred(state: State, key: Key, best: int, atom: int) -> int:
    """Which of two atoms to flip. Half of the moves choose at random.

    The others flip atoms the same way as the first, taking the lowest or the highest numbers. Under a transitive
    relation that joins one thing to a whole class or parts it from one, which random choices almost never do.
    """
    style = key.bits % np.uint64(4)
    if best < 0:
        return atom
    if style >= 2:
        return atom if mixed(key.bits, atom - key.atom) < mixed(key.bits, best - key.atom) else best
    if state.value[atom] != state.value[best]:
        return atom if state.value[atom] != state.value[key.atom] else best
    return min(atom, best) if style else max(atom, best)


def _block_repair(model: Model, state: State, changed: int, key: Key, spent: int) -> int:
    variable = model.variable_of[changed]
    first, last = model.variable_start[variable], model.variable_start[variable + 1]
    true_atoms = 0
    for atom in range(first, last):
        true_atoms += state.value[atom]
    if true_atoms == 1 or (true_atoms == 0 and model.optional[variable]):
        return _NOTHING
    best = -1
    for atom in range(first, last):
        if state.mark[atom] != spent and state.value[atom] == (true_atoms > 0):
            best = _preferred(state, key, best, atom)
    return best


def _clause_repair(model: Model, state: State, clause: int, key: Key, beta: float, spent: int) -> int:
    """Repair a false clause if it is in the slice: it was true before the move, and its coin says so."""
    literals = model.literals[model.clause_start[clause] : model.clause_start[clause + 1]]
    was_true = False
    best = -1
    for literal in literals:
        was_true |= state.mark[literal >> 1] == _CHANGED
        if state.mark[literal >> 1] != spent:
            best = _preferred(state, key, best, literal >> 1)
    if was_true and fraction(mixed(~key.bits, clause - key.clause)) >= math.exp(-beta * model.weight[clause]):
        return best
    return _NOTHING
