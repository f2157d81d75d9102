"""Inference over again with one rule left out, cheaply enough to do it for every rule."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

import mln
from mln.network import Network
from personfacts.attributes import probabilities_of
from personfacts.evaluation.judging import HeldOut, with_network


def firings(grounding: "mln.Grounding", rules: Sequence[str]) -> Iterator[NDArray[np.bool_]]:
    """For each rule, the atoms in its ground formulas."""
    network, rule_of_slot = grounding.network, _rule_of_slot(grounding, rules)
    rule_of_literal = np.repeat(rule_of_slot[network.factor_slot], np.diff(network.clause_start[network.factor_start]))
    fired = np.zeros((len(rules) + 1, network.atom_count), bool)
    fired[rule_of_literal, network.literals >> 1] = True
    return iter(fired[:-1])


def reported_without(held_out: HeldOut, rules: Sequence[str]) -> Iterator[NDArray[np.bool_]]:
    """For each rule, the atoms that are reported without it.

    Nearly all factors are a single literal. Those are summed beforehand, into one factor for each atom, and only
    the components that a rule touches are solved again.
    """
    grounding, weights = held_out.candidates.grounding, held_out.ledger.weights
    network, atoms = grounding.network, grounding.network.atom_count
    rule_of_slot = _rule_of_slot(grounding, rules)
    bounds, shape = network.clause_start[network.factor_start], (len(rules) + 1, atoms)
    rule_of_factor, factor_weights = rule_of_slot[network.factor_slot], weights[network.factor_slot]

    is_unit = (np.diff(bounds) == 1) & (np.diff(network.factor_start) == 1) & np.isfinite(factor_weights)
    literals = network.literals[bounds[:-1][is_unit]]
    signed = factor_weights[is_unit] * network.factor_scale[is_unit] * (1 - 2 * (literals & 1))
    shares = csr_array((signed, (rule_of_factor[is_unit], literals >> 1)), shape)
    totals, joint, steps = shares.sum(axis=0), network.select(~is_unit), np.arange(1, atoms + 1)
    folded = replace(
        joint,
        factor_start=np.append(joint.factor_start, joint.factor_start[-1] + steps),
        clause_start=np.append(joint.clause_start, joint.clause_start[-1] + steps),
        literals=np.append(joint.literals, 2 * np.arange(atoms)),
        factor_slot=np.append(joint.factor_slot, np.full(atoms, len(weights))),
        factor_scale=np.append(joint.factor_scale, totals),
    )
    component = _components(joint)
    for number, fired in enumerate(firings(grounding, rules)):
        reported = held_out.reported
        if fired.any():
            scales = np.append(joint.factor_scale, totals - shares[[number]].toarray()[0])
            candidates = with_network(held_out.candidates, replace(folded, factor_scale=scales), [])
            others = np.append(np.where(rule_of_slot == number, 0.0, weights), 1.0)
            reached = np.isin(component, component[fired])
            reported = np.where(reached, probabilities_of(candidates, others, reached) >= held_out.thresholds, reported)
        yield reported


def _rule_of_slot(grounding: "mln.Grounding", rules: Sequence[str]) -> NDArray[np.int32]:
    """A slot of none of these rules gets the number after the last."""
    number_of = {rule: number for number, rule in enumerate(rules)}
    return np.array([number_of.get(rule, len(rules)) for rule, _ in grounding.slots], np.int32)


def _components(network: Network) -> NDArray[np.int32]:
    """For each atom, a number that it shares with all those tied to it by factors or blocks."""
    members = np.append(network.literals >> 1, network.block_atoms)
    bounds = np.append(network.clause_start[network.factor_start], network.block_start[1:] + len(network.literals))
    groups = csr_array((np.ones(len(members)), members, bounds), (len(bounds) - 1, network.atom_count))
    return connected_components(groups.T @ groups, directed=False)[1]
