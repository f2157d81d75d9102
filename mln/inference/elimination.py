"""Exact marginals and MAP by variable elimination, with a second pass back down the tree of tables."""

import math
from typing import NamedTuple

import numpy as np

from mln.inference.model import Model, atom_of_value, component_atoms, value_bias, value_count, violating_entries
from mln.inference.ordering import Graph, Plan, make_plan, workspace
from mln.inference.reduction import Reduction
from mln.inference.schedule import Control, Schedule
from mln.kernels import Array, kernel
from mln.network import starts

TOO_WIDE, SOLVED, IMPOSSIBLE = 0, 1, 2

MOST_ENTRIES = 1 << 26
# By default a component is solved exactly when that costs no more than a few times what approximating it would.
CHEAP_ENTRIES = 1 << 16
CHEAP_ENTRIES_PER_ATOM = 512
_ENTRIES_WHEN_STOPPED = 64


class _Tables(NamedTuple):
    """Scratch. A step's message to its parent sits in `messages` at half the offset of its table."""

    tables: Array
    messages: Array
    entries: Array
    first_child: Array
    next_child: Array
    first_clause: Array
    next_clause: Array
    per_variable: Array


def eliminate(
    reduction: Reduction, components: Array, schedule: Schedule, out: Array, *, maximise: bool, method: str
) -> Array:
    """Write marginals, or the best world, of the components that are narrow enough. Returns every status."""
    model = reduction.model
    atoms = np.diff(component_atoms(model))
    joint = np.zeros(len(atoms), np.int64)
    if method == "enumerate":
        # Auxiliary atoms come last in a component. They follow from the others, so they are no part of a world.
        is_own = reduction.source[model.variable_start[:-1]] < reduction.network.atom_count
        joint = np.diff(starts(is_own)[model.component_variables])
    budgets = np.minimum(MOST_ENTRIES, 2 << np.minimum(atoms, 32))
    if method == "auto":
        budgets = np.minimum(budgets, CHEAP_ENTRIES + CHEAP_ENTRIES_PER_ATOM * atoms)
    status = np.full(len(atoms), TOO_WIDE, np.int8)

    def solve(batch: Array, control: Control) -> None:
        variables, room = int(atoms[batch].max()), int(budgets[batch].max())
        clauses = int((model.component_clauses[batch + 1] - model.component_clauses[batch]).max())
        sizes = (room, variables, variables, variables, clauses, variables)
        scratch = _Tables(np.empty(room), np.empty(room // 2 + 1), *(np.empty(size, np.int32) for size in sizes))
        _eliminate(model, batch, budgets, joint, maximise, *workspace(variables), scratch, control, out, status)

    schedule.run("exact inference", model, components, solve)
    return status


def _link(model: Model, component: int, plan: Plan, scratch: _Tables) -> None:
    """Give each message and each clause to the first step that eliminates one of its variables."""
    first = model.component_variables[component]
    count = model.component_variables[component + 1] - first
    for step in range(count):
        scratch.first_child[step], scratch.first_clause[step], scratch.per_variable[step] = -1, -1, 0
    for step in range(count):
        parent = count
        for variable in plan.scopes[plan.scope_start[step] + 1 : plan.scope_start[step + 1]]:
            parent = min(parent, plan.step_of[variable - first])
        if parent < count:
            scratch.next_child[step], scratch.first_child[parent] = scratch.first_child[parent], step
    base = model.component_clauses[component]
    for clause in range(base, model.component_clauses[component + 1]):
        step = count
        for literal in model.literals[model.clause_start[clause] : model.clause_start[clause + 1]]:
            step = min(step, plan.step_of[model.variable_of[literal >> 1] - first])
        scratch.next_clause[clause - base], scratch.first_clause[step] = scratch.first_clause[step], clause - base


def _align(model: Model, first: int, plan: Plan, step: int, child: int, scratch: _Tables) -> None:
    """For each entry of a step's table, find the matching place in its child's message."""
    stride = 1
    for variable in plan.scopes[plan.scope_start[child] + 1 : plan.scope_start[child + 1]]:
        scratch.per_variable[variable - first] = stride
        stride *= value_count(model, variable)
    scratch.entries[0] = plan.table_start[child] // 2
    size = 1
    for variable in plan.scopes[plan.scope_start[step] : plan.scope_start[step + 1]]:
        stride = scratch.per_variable[variable - first]
        scratch.per_variable[variable - first] = 0
        for value in range(1, value_count(model, variable)):
            for entry in range(size):
                scratch.entries[value * size + entry] = scratch.entries[entry] + value * stride
        size *= value_count(model, variable)


def _collect(model: Model, component: int, plan: Plan, step: int, maximise: bool, scratch: _Tables) -> None:
    """Fill a step's table and send its message. When summing, the table becomes P(variable | rest of scope)."""
    scope = plan.scopes[plan.scope_start[step] : plan.scope_start[step + 1]]
    table = scratch.tables[plan.table_start[step] : plan.table_start[step + 1]]
    values = value_count(model, scope[0])
    for value in range(values):
        bias = value_bias(model, scope[0], value)
        for entry in range(value, len(table), values):
            table[entry] = bias
    link = scratch.first_clause[step]
    while link >= 0:
        clause = model.component_clauses[component] + link
        weight = model.weight[clause]
        for index in range(violating_entries(model, clause, scope, scratch.entries)):
            table[scratch.entries[index]] -= weight
        link = scratch.next_clause[link]
    child = scratch.first_child[step]
    while child >= 0:
        _align(model, model.component_variables[component], plan, step, child, scratch)
        for entry in range(len(table)):
            table[entry] += scratch.messages[scratch.entries[entry]]
        child = scratch.next_child[child]

    place = plan.table_start[step] // 2
    for row in range(0, len(table), values):
        top = -np.inf
        for entry in range(row, row + values):
            top = max(top, table[entry])
        if not maximise:
            total = 0.0
            for entry in range(row, row + values):
                if table[entry] == -np.inf:
                    table[entry] = 0.0
                else:
                    table[entry] = 1.0 if table[entry] == top else math.exp(table[entry] - top)
                total += table[entry]
            if total > 0:
                for entry in range(row, row + values):
                    table[entry] /= total
                top += math.log(total)
        scratch.messages[place] = top
        place += 1


def _distribute(model: Model, first: int, plan: Plan, step: int, scratch: _Tables, out: Array) -> None:
    """Turn a step's table into a joint distribution, given that its message now holds the rest of the scope's."""
    variable = plan.scopes[plan.scope_start[step]]
    table = scratch.tables[plan.table_start[step] : plan.table_start[step + 1]]
    values = value_count(model, variable)
    for value in range(values):
        total = 0.0
        place = plan.table_start[step] // 2
        for entry in range(value, len(table), values):
            table[entry] *= scratch.messages[place]
            total += table[entry]
            place += 1
        if atom_of_value(model, variable, value) >= 0:
            out[atom_of_value(model, variable, value)] = min(total, 1.0)
    child = scratch.first_child[step]
    while child >= 0:
        scratch.messages[plan.table_start[child] // 2 : plan.table_start[child + 1] // 2] = 0.0
        _align(model, first, plan, step, child, scratch)
        for entry in range(len(table)):
            scratch.messages[scratch.entries[entry]] += table[entry]
        child = scratch.next_child[child]


def _choose(model: Model, first: int, plan: Plan, step: int, scratch: _Tables, out: Array) -> None:
    """Give a step's variable its best value, given the values chosen for the rest of the scope."""
    scope = plan.scopes[plan.scope_start[step] : plan.scope_start[step + 1]]
    values = value_count(model, scope[0])
    row, stride = plan.table_start[step], values
    for variable in scope[1:]:
        row += scratch.per_variable[variable - first] * stride
        stride *= value_count(model, variable)
    best = 0
    for value in range(values):
        if scratch.tables[row + value] > scratch.tables[row + best]:
            best = value
    scratch.per_variable[scope[0] - first] = best
    for atom in range(model.variable_start[scope[0]], model.variable_start[scope[0] + 1]):
        out[atom] = atom == atom_of_value(model, scope[0], best)


@kernel
def _eliminate(
    model: Model,
    batch: Array,
    budgets: Array,
    joint: Array,
    maximise: bool,
    plan: Plan,
    graph: Graph,
    scratch: _Tables,
    control: Control,
    out: Array,
    status: Array,
) -> int:
    for component in batch:
        first = model.component_variables[component]
        count = model.component_variables[component + 1] - first
        budget = min(budgets[component], _ENTRIES_WHEN_STOPPED * count) if control.stop[0] else budgets[component]
        if not make_plan(model, component, joint[component], budget, plan, graph):
            continue
        _link(model, component, plan, scratch)
        for step in range(count):
            _collect(model, component, plan, step, maximise, scratch)
        root = plan.table_start[count - 1] // 2
        if scratch.messages[root] == -np.inf:
            status[component] = IMPOSSIBLE
            continue
        scratch.messages[root] = 1.0
        for step in range(count - 1, -1, -1):
            if maximise:
                _choose(model, first, plan, step, scratch, out)
            else:
                _distribute(model, first, plan, step, scratch, out)
        status[component] = SOLVED
        control.done[component] = 1.0
    return 0
