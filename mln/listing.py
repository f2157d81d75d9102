"""A grounding as text."""

from collections.abc import Iterator

import numpy as np

from mln.grounding.result import SOFT_EVIDENCE, Grounding


def ground_formulas(grounding: Grounding) -> Iterator[str]:
    """Each factor with its weight, if it has one, and its rule's name; then each block."""
    network, names = grounding.network, grounding.atom_names()
    literals = [sign + name for name in names for sign in ("", "!")]
    weights = grounding.weights(dict.fromkeys(grounding.slots, np.nan)).tolist()
    for factor, (slot, scale) in enumerate(zip(network.factor_slot, network.factor_scale.tolist(), strict=True)):
        clauses = [[literals[literal] for literal in sorted(clause)] for clause in network.clauses_of(factor)]
        texts = sorted(f"({' v '.join(c)})" if clauses[1:] and c[1:] else " v ".join(c) for c in clauses)
        formula, weight = " ^ ".join(texts), weights[slot] * scale
        if np.isnan(weight):
            formula = formula if scale == 1 else f"{scale:g}*w {formula}"
        else:
            formula = f"{formula}." if np.isinf(weight) else f"{weight:g} {formula}"
        name, constants = grounding.slots[slot]
        yield f"{formula}  // {' '.join(map(str, (name, *constants)))}"
    for block, exact in enumerate(network.block_exact):
        members = " ".join(names[atom] for atom in network.atoms_of_block(block))
        yield f"// {'exactly' if exact else 'at most'} one of {members}"


def counts(grounding: Grounding) -> Iterator[str]:
    """The number of factors from each rule, largest first."""
    totals = dict.fromkeys((rule.name for rule in grounding.program.rules), 0)
    per_slot = np.bincount(grounding.network.factor_slot, minlength=len(grounding.slots)).tolist()
    for (name, _), count in zip(grounding.slots, per_slot, strict=True):
        totals[name] = totals.get(name, 0) + count
    for name, count in sorted(totals.items(), key=lambda pair: -pair[1]):
        rule = None if name == SOFT_EVIDENCE[0] else grounding.program.rule(name)
        yield "\t".join(map(str, (count, name, *((rule.position, rule.text) if rule else ()))))
