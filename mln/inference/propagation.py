"""Unit propagation: the atoms that hard clauses and blocks decide on their own."""

from typing import NamedTuple

import numpy as np

from mln.inference.terms import HARD, Terms
from mln.kernels import Array, kernel
from mln.network import Network


class Blocks(NamedTuple):
    start: Array
    atoms: Array
    exact: Array
    of_atom: Array  # -1 for an atom in no block


class _Watch(NamedTuple):
    """Linked lists of each literal's places in hard terms, and how much of each term and block is not yet false."""

    first_place: Array
    next_place: Array
    term_at: Array
    open_literals: Array
    open_atoms: Array
    queue: Array


def blocks_of(network: Network, atom_count: int) -> Blocks:
    of_atom = np.full(atom_count, -1, np.int32)
    of_atom[network.block_atoms] = np.repeat(np.arange(len(network.block_exact)), np.diff(network.block_start))
    return Blocks(network.block_start, network.block_atoms, network.block_exact, of_atom)


def propagate(terms: Terms, blocks: Blocks, given: Array | None = None) -> Array | None:
    """Each atom's forced value (1 or 0, else -1) starting from the `given` ones, or None after a conflict."""
    atom_count = len(blocks.of_atom)
    values = np.full(atom_count, -1, np.int8)
    if given is not None:
        values[: len(given)] = given
    if len(blocks.exact) == 0 and terms.sign.all():
        return values
    watch = _Watch(
        np.full(2 * atom_count, -1, np.int64),
        np.empty(len(terms.literals), np.int64),
        np.empty(len(terms.literals), np.int32),
        np.empty(len(terms.sign), np.int32),
        np.diff(blocks.start),
        np.empty(atom_count, np.int32),
    )
    return values if _propagate(terms, blocks, watch, values) >= 0 else None


def _require_one(items: Array, shift: int, values: Array, queue: Array, queued: int) -> int:
    """Make true the one literal (`item << shift`) that is not false. Returns the queue's length, or -1 if none is."""
    for item in items:
        literal = item << shift
        if values[literal >> 1] < 0:
            values[literal >> 1] = 1 - (literal & 1)
            queue[queued] = literal >> 1
            return queued + 1
        if values[literal >> 1] != literal & 1:
            return queued
    return -1


@kernel
def _propagate(terms: Terms, blocks: Blocks, watch: _Watch, values: Array) -> int:
    queued = 0
    for atom in range(len(values)):
        if values[atom] >= 0:
            watch.queue[queued] = atom
            queued += 1
    for term in range(len(terms.sign)):
        if terms.sign[term] == HARD and queued >= 0:
            begin, end = terms.start[term], terms.start[term + 1]
            watch.open_literals[term] = end - begin
            for place in range(begin, end):
                watch.term_at[place] = term
                watch.next_place[place] = watch.first_place[terms.literals[place]]
                watch.first_place[terms.literals[place]] = place
            if end - begin <= 1:
                queued = _require_one(terms.literals[begin:end], 0, values, watch.queue, queued)
    for block in range(len(blocks.exact)):
        if blocks.exact[block] and watch.open_atoms[block] <= 1 and queued >= 0:
            members = blocks.atoms[blocks.start[block] : blocks.start[block + 1]]
            queued = _require_one(members, 1, values, watch.queue, queued)

    done = 0
    while done < queued:
        atom = watch.queue[done]
        done += 1
        place = watch.first_place[2 * atom + values[atom]]
        while place >= 0 and queued >= 0:
            term = watch.term_at[place]
            watch.open_literals[term] -= 1
            if watch.open_literals[term] <= 1:
                clause = terms.literals[terms.start[term] : terms.start[term + 1]]
                queued = _require_one(clause, 0, values, watch.queue, queued)
            place = watch.next_place[place]
        block = blocks.of_atom[atom]
        if block < 0 or queued < 0:
            continue
        members = blocks.atoms[blocks.start[block] : blocks.start[block + 1]]
        if values[atom] == 1:
            for other in members:
                if other != atom and values[other] == 1:
                    return -1
                if values[other] < 0:
                    values[other] = 0
                    watch.queue[queued] = other
                    queued += 1
        else:
            watch.open_atoms[block] -= 1
            if blocks.exact[block] and watch.open_atoms[block] <= 1:
                queued = _require_one(members, 1, values, watch.queue, queued)
    return queued
