"""Choose an elimination order for one component, by least degree, or give up as soon as it is too wide."""

import math
from typing import NamedTuple

import numpy as np

from mln.inference.model import Model, value_count
from mln.inference.randomness import mixed
from mln.kernels import Array

WIDEST = 25


class Plan(NamedTuple):
    """Step `s` eliminates the first variable of `scopes[scope_start[s] : scope_start[s + 1]]`.

    Its table over that scope is at `table_start[s]`. `step_of` is indexed from the component's first variable.
    """

    step_of: Array
    scope_start: Array
    scopes: Array
    table_start: Array


class Graph(NamedTuple):
    """Scratch: an edge set, linked neighbour lists, and for each degree a linked list of variables that once had it."""

    edge_set: Array
    degree: Array
    first_link: Array
    link_next: Array
    link_to: Array
    first_queued: Array
    queued_next: Array
    queued_variable: Array
    counts: Array


_EDGES, _QUEUED, _MASK = 0, 1, 2


def workspace(variables: int) -> tuple[Plan, Graph]:
    """Room for any component of up to so many variables. Memory that is never touched costs nothing."""
    edges = WIDEST * (variables + WIDEST)

    def ints(size: int) -> Array:
        return np.empty(size, np.int32)

    plan = Plan(ints(variables), ints(variables + 1), ints(edges + variables), np.empty(variables + 1, np.int64))
    graph = Graph(
        np.empty(4 * edges, np.int64),
        ints(variables),
        ints(variables),
        ints(2 * edges),
        ints(2 * edges),
        ints(WIDEST),
        ints(edges + variables),
        ints(edges + variables),
        np.zeros(3, np.int64),
    )
    return plan, graph


def _connect(graph: Graph, one: int, other: int) -> None:
    key = min(one, other) << 32 | max(one, other)
    place = np.int64(mixed(np.uint64(0), key)) & graph.counts[_MASK]
    while graph.edge_set[place] != 0:
        if graph.edge_set[place] == key:
            return
        place = place + 1 & graph.counts[_MASK]
    graph.edge_set[place] = key
    for link in range(2 * graph.counts[_EDGES], 2 * graph.counts[_EDGES] + 2):
        graph.link_to[link], graph.link_next[link] = other, graph.first_link[one]
        graph.first_link[one] = link
        graph.degree[one] += 1
        one, other = other, one
    graph.counts[_EDGES] += 1


def _enqueue(graph: Graph, variable: int) -> None:
    degree, entry = graph.degree[variable], graph.counts[_QUEUED]
    if degree < WIDEST:
        graph.queued_variable[entry], graph.queued_next[entry] = variable, graph.first_queued[degree]
        graph.first_queued[degree] = entry
        graph.counts[_QUEUED] += 1


def _least_connected(graph: Graph, step_of: Array) -> int:
    for degree in range(WIDEST):
        while graph.first_queued[degree] >= 0:
            variable = graph.queued_variable[graph.first_queued[degree]]
            graph.first_queued[degree] = graph.queued_next[graph.first_queued[degree]]
            if step_of[variable] < 0 and graph.degree[variable] == degree:
                return variable
    return -1


def _connect_all(graph: Graph, scope: Array, first: int) -> None:
    for index in range(len(scope)):
        for other in scope[:index]:
            _connect(graph, scope[index] - first, other - first)


def make_plan(model: Model, component: int, joint: int, budget: int, plan: Plan, graph: Graph) -> bool:
    """Plan tables of at most `budget` entries in all. The first `joint` variables share one table."""
    first = model.component_variables[component]
    count = model.component_variables[component + 1] - first
    # Each edge doubles some table, which bounds the edges that the budget can afford.
    most_edges = int(count * min(WIDEST - 1, math.log2(max(2, budget / count))))
    slots = 4
    while slots < 2 * min(most_edges + WIDEST * WIDEST // 2, count * count // 2):
        slots *= 2
    graph.edge_set[:slots] = 0
    graph.counts[_EDGES], graph.counts[_QUEUED], graph.counts[_MASK] = 0, 0, slots - 1
    graph.first_queued[:] = -1
    for variable in range(count):
        graph.degree[variable], graph.first_link[variable], plan.step_of[variable] = 0, -1, -1
        plan.scopes[variable] = first + variable
    if joint > WIDEST:
        return False
    _connect_all(graph, plan.scopes[:joint], first)
    for clause in range(model.component_clauses[component], model.component_clauses[component + 1]):
        size = 0
        for literal in model.literals[model.clause_start[clause] : model.clause_start[clause + 1]]:
            if size == 0 or plan.scopes[size - 1] != model.variable_of[literal >> 1]:
                plan.scopes[size] = model.variable_of[literal >> 1]
                size += 1
        if size > WIDEST or graph.counts[_EDGES] > most_edges:
            return False
        _connect_all(graph, plan.scopes[:size], first)

    for variable in range(count):
        _enqueue(graph, variable)
    plan.scope_start[0], plan.table_start[0] = 0, 0
    for step in range(count):
        variable = _least_connected(graph, plan.step_of)
        if variable < 0 or graph.counts[_EDGES] > most_edges:
            return False
        plan.step_of[variable] = step
        begin = plan.scope_start[step]
        plan.scopes[begin] = first + variable
        end = begin + 1
        entries = float(value_count(model, first + variable))
        link = graph.first_link[variable]
        while link >= 0:
            if plan.step_of[graph.link_to[link]] < 0:
                plan.scopes[end] = first + graph.link_to[link]
                entries *= value_count(model, plan.scopes[end])
                end += 1
            link = graph.link_next[link]
        if plan.table_start[step] + entries > budget:
            return False
        plan.scope_start[step + 1], plan.table_start[step + 1] = end, plan.table_start[step] + int(entries)
        _connect_all(graph, plan.scopes[begin + 1 : end], first)
        for neighbour in plan.scopes[begin + 1 : end]:
            graph.degree[neighbour - first] -= 1
            _enqueue(graph, neighbour - first)
    return True
