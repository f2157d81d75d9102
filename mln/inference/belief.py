"""Loopy belief propagation, sum-product or max-product, in logarithms.

Blocks are single many-valued variables, and clauses over the same variables act as one factor, so that they form no
loop among themselves.
"""

import math
from typing import NamedTuple

import numpy as np

from mln.inference.model import Model, atom_of_value, satisfies, value_bias, value_count, violating_entries
from mln.inference.schedule import Control, Schedule
from mln.inference.state import atom_range
from mln.kernels import Array, kernel
from mln.network import starts

_LARGEST_TABLE = 4096
_ITERATIONS = 300
_UNDAMPED_ITERATIONS = 20
_DAMPING = 0.5
_HARD_MARGIN = 100.0
_SAFE_EXPONENT = 300.0


class Beliefs(NamedTuple):
    """Messages, which a later run on the same clauses starts from, and results.

    Component `k` keeps its messages from `message_start[k]`, in the order that a pass visits them. `incoming` sums the
    messages to each value, at `variable_start[v] + v + value`.
    """

    message_start: Array
    messages: Array
    incoming: Array
    atom_true: Array
    clause_false: Array
    residual: Array  # per component: the largest change of a probability in the last pass
    log_partition: Array  # per component: the Bethe estimate


class _Scratch(NamedTuple):
    scope: Array
    cavity: Array
    fresh: Array
    sides: Array
    table: Array
    entries: Array


def new_beliefs(model: Model) -> Beliefs:
    values = np.diff(model.variable_start) + model.optional
    start = starts(values[model.variable_of[model.literals >> 1]])[model.clause_start[model.component_clauses]]
    atoms, components = len(model.bias), len(start) - 1
    sizes = (start[-1], atoms + len(values), atoms, len(model.weight), components, components)
    return Beliefs(start, *(np.zeros(size) for size in sizes))


def propagate_beliefs(
    model: Model,
    components: Array,
    beliefs: Beliefs,
    schedule: Schedule,
    *,
    maximise: bool = False,
    tolerance: float = 1e-6,
) -> None:
    room = 2 * len(model.bias) + 2

    def solve(batch: Array, control: Control) -> None:
        scratch = _Scratch(
            np.empty(room, np.int32),
            np.empty(room),
            np.empty(room),
            np.empty(2 * room),
            np.empty(_LARGEST_TABLE),
            np.empty(_LARGEST_TABLE, np.int32),
        )
        _propagate(model, batch, beliefs, scratch, maximise, tolerance, control)

    schedule.run("passing messages", model, components, solve)


def _either(one: float, other: float, maximise: bool) -> float:
    """The log-weight of a choice between two log-weights."""
    top, bottom = max(one, other), min(one, other)
    return top if maximise or bottom == -np.inf or bottom < top - 37 else top + math.log1p(math.exp(bottom - top))


def _list_scope(model: Model, clause: int, scope: Array) -> int:
    size = 0
    for literal in model.literals[model.clause_start[clause] : model.clause_start[clause + 1]]:
        if size == 0 or scope[size - 1] != model.variable_of[literal >> 1]:
            scope[size] = model.variable_of[literal >> 1]
            size += 1
    return size


def _has_scope(model: Model, clause: int, scope: Array) -> bool:
    index = -1
    for literal in model.literals[model.clause_start[clause] : model.clause_start[clause + 1]]:
        if index < 0 or scope[index] != model.variable_of[literal >> 1]:
            index += 1
            if index == len(scope) or scope[index] != model.variable_of[literal >> 1]:
                return False
    return index == len(scope) - 1


def _through_clause(
    model: Model, clause: int, weight: float, scope: Array, scratch: _Scratch, maximise: bool, beliefs: Beliefs
) -> float:
    """Messages of a lone clause, in time linear in its length. Returns the factor's log-partition."""
    position, end = model.clause_start[clause], model.clause_start[clause + 1]
    sides = scratch.sides
    place = 0
    # For the variables so far: the normalised log-weights of all failing the clause, and of some satisfying it.
    none, some, scale = 0.0, -np.inf, 0.0
    for index in range(len(scope)):
        begin = position
        while position < end and model.variable_of[model.literals[position] >> 1] == scope[index]:
            position += 1
        fails, holds = -np.inf, -np.inf
        for value in range(value_count(model, scope[index])):
            scratch.fresh[place] = satisfies(model, begin, position, scope[index], value)
            if scratch.fresh[place]:
                holds = _either(holds, scratch.cavity[place], maximise)
            else:
                fails = _either(fails, scratch.cavity[place], maximise)
            place += 1
        total = _either(fails, holds, maximise)
        sides[4 * index], sides[4 * index + 1] = none, some
        sides[4 * index + 2], sides[4 * index + 3] = fails - total, holds - total
        none, some, scale = none + fails - total, _either(some, none + holds - total, maximise), scale + total
    log_partition = _either(none - weight, some, maximise)
    beliefs.clause_false[clause] = math.exp(none - weight - log_partition)

    none, some = 0.0, -np.inf
    for index in range(len(scope) - 1, -1, -1):
        others_hold = _either(sides[4 * index + 1], sides[4 * index] + some, maximise)
        failing = _either(sides[4 * index] + none - weight, others_hold, maximise)
        for _ in range(value_count(model, scope[index])):
            place -= 1
            scratch.fresh[place] = 0.0 if scratch.fresh[place] else failing
        none, some = none + sides[4 * index + 2], _either(some, none + sides[4 * index + 3], maximise)
    return log_partition + scale


def _through_table(
    model: Model, begin: int, end: int, hard: float, scope: Array, scratch: _Scratch, maximise: bool, beliefs: Beliefs
) -> float:
    """Messages of clauses that share a scope, through their joint table. Returns the factor's log-partition."""
    table = scratch.table
    table[0] = 0.0
    size, place = 1, 0
    for variable in scope:
        for value in range(value_count(model, variable) - 1, -1, -1):
            for entry in range(size):
                table[value * size + entry] = table[entry] + scratch.cavity[place + value]
        size *= value_count(model, variable)
        place += value_count(model, variable)
    for clause in range(begin, end):
        for index in range(violating_entries(model, clause, scope, scratch.entries)):
            table[scratch.entries[index]] -= min(model.weight[clause], hard)
    stride, place, log_partition = 1, 0, 0.0
    for variable in scope:
        values = value_count(model, variable)
        log_partition = -np.inf
        for value in range(values):
            total = -np.inf
            for row in range(value * stride, size, values * stride):
                for entry in range(row, row + stride):
                    total = _either(total, table[entry], maximise)
            log_partition = _either(log_partition, total, maximise)
            scratch.fresh[place] = total - scratch.cavity[place]
            place += 1
        stride *= values
    for clause in range(begin, end):
        beliefs.clause_false[clause] = 0.0
        for index in range(violating_entries(model, clause, scope, scratch.entries)):
            beliefs.clause_false[clause] += math.exp(table[scratch.entries[index]] - log_partition)
    return log_partition


def _through_pair(model: Model, clause: int, weight: float, step: float, beliefs: Beliefs, message: int) -> None:
    """A sum-product update for a clause over two lone atoms, which is most factors of most networks."""
    begin = model.clause_start[clause]
    for side in range(2):
        source, target = model.literals[begin + 1 - side], model.literals[begin + side]
        incoming, own = (source >> 1) + model.variable_of[source >> 1], message + 2 - 2 * side
        log_odds = model.bias[source >> 1] + beliefs.incoming[incoming + 1] - beliefs.incoming[incoming]
        log_odds -= beliefs.messages[own + 1] - beliefs.messages[own]
        holds = -log_odds if source & 1 else log_odds
        if abs(holds) < _SAFE_EXPONENT and abs(weight) < _SAFE_EXPONENT:
            odds = math.exp(holds)
            failing = math.log((odds + math.exp(-weight)) / (odds + 1))
        else:
            failing = _either(holds, -weight, False) - _either(holds, 0.0, False)
        for value in range(2):
            fresh = (failing if value == target & 1 else 0.0) - max(failing, 0.0)
            change = step * (fresh - beliefs.messages[message + 2 * side + value])
            beliefs.messages[message + 2 * side + value] += change
            beliefs.incoming[(target >> 1) + model.variable_of[target >> 1] + value] += change


def _is_lone_pair(model: Model, clause: int, last: int) -> bool:
    begin = model.clause_start[clause]
    if model.clause_start[clause + 1] - begin != 2:
        return False
    one, other = model.literals[begin] >> 1, model.literals[begin + 1] >> 1
    for atom in (one, other):
        if model.variable_start[model.variable_of[atom] + 1] - model.variable_start[model.variable_of[atom]] > 1:
            return False
    return (
        clause + 1 == last
        or model.clause_start[clause + 2] - begin != 4
        or model.literals[begin + 2] >> 1 != one
        or model.literals[begin + 3] >> 1 != other
    )


def _belief(model: Model, beliefs: Beliefs, variable: int, value: int) -> float:
    return value_bias(model, variable, value) + beliefs.incoming[model.variable_start[variable] + variable + value]


def _log_total(model: Model, beliefs: Beliefs, variable: int) -> float:
    total = -np.inf
    for value in range(value_count(model, variable)):
        total = _either(total, _belief(model, beliefs, variable, value), False)
    return total


def _pass(
    model: Model, component: int, beliefs: Beliefs, scratch: _Scratch, hard: float, step: float, maximise: bool
) -> None:
    """Move every message `step` of the way to its new value. With no step, add up the factors' Bethe terms."""
    message = beliefs.message_start[component]
    clause, last = model.component_clauses[component], model.component_clauses[component + 1]
    while clause < last:
        if step > 0 and not maximise and _is_lone_pair(model, clause, last):
            _through_pair(model, clause, min(model.weight[clause], hard), step, beliefs, message)
            clause, message = clause + 1, message + 4
            continue
        scope = scratch.scope[: _list_scope(model, clause, scratch.scope)]
        place, entries = 0, 1.0
        for variable in scope:
            entries *= value_count(model, variable)
            for value in range(value_count(model, variable)):
                scratch.cavity[place] = _belief(model, beliefs, variable, value) - beliefs.messages[message + place]
                place += 1
        end = clause + 1
        while entries <= _LARGEST_TABLE and end < last and _has_scope(model, end, scope):
            end += 1
        if end == clause + 1:
            term = _through_clause(model, clause, min(model.weight[clause], hard), scope, scratch, maximise, beliefs)
        else:
            term = _through_table(model, clause, end, hard, scope, scratch, maximise, beliefs)
        place = 0
        for variable in scope:
            top = -np.inf
            for value in range(value_count(model, variable)):
                top = max(top, scratch.fresh[place + value])
            for value in range(value_count(model, variable)):
                change = step * (scratch.fresh[place] - top - beliefs.messages[message])
                beliefs.messages[message] += change
                beliefs.incoming[model.variable_start[variable] + variable + value] += change
                place += 1
                message += 1
            if step == 0:
                term -= _log_total(model, beliefs, variable)
        beliefs.log_partition[component] += term
        clause = end


def _read_marginals(model: Model, component: int, beliefs: Beliefs) -> None:
    beliefs.residual[component], beliefs.log_partition[component] = 0.0, 0.0
    for variable in range(model.component_variables[component], model.component_variables[component + 1]):
        total = _log_total(model, beliefs, variable)
        beliefs.log_partition[component] += total
        for value in range(model.optional[variable], value_count(model, variable)):
            atom = atom_of_value(model, variable, value)
            probability = math.exp(_belief(model, beliefs, variable, value) - total)
            beliefs.residual[component] = max(beliefs.residual[component], abs(probability - beliefs.atom_true[atom]))
            beliefs.atom_true[atom] = probability


def _hard_weight(model: Model, component: int) -> float:
    """A finite weight that outweighs all soft ones together, since messages must be subtracted again."""
    first, last = atom_range(model, component)
    total = _HARD_MARGIN
    for bias in model.bias[first:last]:
        total += abs(bias)
    for weight in model.weight[model.component_clauses[component] : model.component_clauses[component + 1]]:
        total += abs(weight) if weight < np.inf else 0.0
    return total


@kernel
def _propagate(
    model: Model, batch: Array, beliefs: Beliefs, scratch: _Scratch, maximise: bool, tolerance: float, control: Control
) -> int:
    for component in batch:
        hard = _hard_weight(model, component)
        step = 1.0
        for iteration in range(1, _ITERATIONS + 2):
            _pass(model, component, beliefs, scratch, hard, step, maximise)
            if step == 0:
                break
            _read_marginals(model, component, beliefs)
            control.done[component] = iteration / _ITERATIONS
            settled = iteration > 1 and (beliefs.residual[component] < tolerance or control.stop[0])
            if settled or iteration == _ITERATIONS:
                step = 0.0
            elif iteration == _UNDAMPED_ITERATIONS:
                step = _DAMPING
    return 0
