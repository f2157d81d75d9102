"""Exact MAP, and proof that hard clauses can or cannot hold, as an integer program for HiGHS."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from mln.inference.feasibility import Infeasible
from mln.inference.model import Model
from mln.inference.schedule import Schedule
from mln.inference.state import atom_range
from mln.kernels import Array

_OPTIMAL, _INFEASIBLE = 0, 2
# With no valid world there is no answer at all, so looking for one may overrun a time limit by this much.
_GRACE_SECONDS = 2.0


def solve_component(model: Model, component: int, world: Array, schedule: Schedule, *, soft: bool = True) -> bool:
    """Write a component's best world, or without `soft` any valid one. Returns whether it is proven best.

    A variable per atom, and one per soft clause that is 1 when the clause is false.
    """
    first, last = atom_range(model, component)
    begin, end = model.component_clauses[component : component + 2]
    start = model.clause_start[begin : end + 1]
    literals = model.literals[start[0] : start[-1]] - 2 * first
    # A row of `clauses @ atoms + negated` counts a clause's true literals.
    clauses = sparse.csr_array((1.0 - 2 * (literals & 1), literals >> 1, start - start[0]), (end - begin, last - first))
    weight = model.weight[begin:end]
    kept = np.flatnonzero(weight != 0 if soft else weight == np.inf)
    clauses, weight = clauses[kept], weight[kept]
    negated = (clauses < 0).sum(axis=1)
    priced = np.flatnonzero(weight < np.inf)
    is_false = sparse.eye_array(len(weight), format="csc")[:, priced].tocsr()

    wanted = np.flatnonzero(weight > 0)
    constraints = [LinearConstraint(sparse.hstack([clauses[wanted], is_false[wanted]]), 1 - negated[wanted], np.inf)]
    # A clause of negative weight may count as false only if each of its literals is.
    unwanted = np.flatnonzero(weight < 0)
    each = clauses[unwanted].tocoo()
    literal_rows = sparse.csr_array((each.data, (np.arange(each.nnz), each.col)), (each.nnz, last - first))
    constraints.append(
        LinearConstraint(sparse.hstack([literal_rows, is_false[unwanted[each.row]]]), -np.inf, each.data > 0)
    )
    variables = slice(*model.component_variables[component : component + 2])
    optional = model.optional[variables]
    members = (np.ones(last - first), (model.variable_of[first:last] - variables.start, np.arange(last - first)))
    constraints.append(
        LinearConstraint(sparse.csr_array(members, (len(optional), last - first + len(priced))), 1 - optional, 1)
    )

    costs = np.concatenate([-model.bias[first:last] * soft, weight[priced]])
    present_cost = costs @ np.concatenate([world[first:last], (clauses @ world[first:last] + negated == 0)[priced]])
    seconds = max(schedule.seconds_left, 0.0 if soft else _GRACE_SECONDS)
    result = milp(
        costs,
        constraints=constraints,
        integrality=np.arange(last - first + len(priced)) < last - first,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0.0, "time_limit": seconds},
    )
    # Out of time, the solver's best world may be worse than the one already there.
    if result.x is not None and (result.status == _OPTIMAL or not soft or result.fun < present_cost):
        world[first:last] = result.x[: last - first] > 0.5
    elif result.status == _INFEASIBLE or not soft:
        raise Infeasible(component, proven=result.status == _INFEASIBLE)
    return result.status == _OPTIMAL
