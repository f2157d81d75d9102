"""Seeded random programs, grounded by the engine and by plain loops that share no code with it.

Formulas are nested tuples here, printed to text for the engine, so the parser is under test too.
"""

import itertools
import math
import operator
import random
from collections import Counter

import numpy as np
import pytest

import mln

DOMAINS = {"thing": ["A", "B", "c d"], "size": [1, 2]}
EVIDENCE = {"E": ("thing",), "F": ("thing", "thing"), "G": ("thing", "size")}
DERIVED = {"D": ("thing", "thing"), "N": ("thing",)}
QUERY = {"P": ("thing",), "Q": ("thing", "size"), "R": ("thing", "thing")}
TYPES = EVIDENCE | DERIVED | QUERY
VARIABLES = {"x": "thing", "y": "thing", "v": "thing", "n": "size", "m": "size"}
COMPARE = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}
HEADER = """
thing = {A, B, "c d"}
size = {1, 2}
D(x, y) :- F(x, y) ^ !E(y)
D(x, z) :- D(x, y), D(y, z)
N(x) :- (E(x) v G(x, 2)) ^ !D(x, _)
scope R(x, y) :- D(x, y)
scope R(x, "A") :- N(x)
"""


def ground_atoms(name):
    return [(name, values) for values in itertools.product(*(DOMAINS[kind] for kind in TYPES[name]))]


def random_term(rng, kind, wildcard=False):
    if wildcard and rng.random() < 0.1:
        return ("_",)
    if rng.random() < 0.2:
        return ("constant", rng.choice(DOMAINS[kind]))
    return ("variable", rng.choice([name for name, own in VARIABLES.items() if own == kind]))


def random_atom(rng, names):
    name = rng.choice(list(names))
    return ("atom", name, tuple(random_term(rng, kind, wildcard=True) for kind in TYPES[name]))


def random_formula(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        atom = random_atom(rng, rng.choice([QUERY, TYPES]))
        if free(atom) and rng.random() < 0.2:
            name = rng.choice(free(atom))
            other = rng.choice([("constant", rng.choice(DOMAINS[VARIABLES[name]])), ("variable", name)])
            other = rng.choice([other, *(("variable", o) for o in free(atom) if VARIABLES[o] == VARIABLES[name])])
            test = ("compare", rng.choice(list(COMPARE)), (("variable", name), other))
            if rng.random() < 0.3:
                test = ("in", None, (("variable", name), *(("constant", c) for c in DOMAINS[VARIABLES[name]][1:])))
            return (rng.choice(["^", "v"]), atom, test)
        return atom
    connective = rng.choice(["!", "^", "^", "v", "v", "=>", "=>", "<=>", "EXIST", "FORALL"])
    first = random_formula(rng, depth - 1)
    if connective in ("EXIST", "FORALL"):
        return (connective, rng.choice(free(first)), first) if free(first) else first
    return ("!", first) if connective == "!" else (connective, first, random_formula(rng, depth - 1))


def free(formula):
    if formula[0] in ("atom", "compare", "in"):
        return list(dict.fromkeys(term[1] for term in formula[2] if term[0] == "variable"))
    if formula[0] in ("EXIST", "FORALL"):
        return [name for name in free(formula[2]) if name != formula[1]]
    return list(dict.fromkeys(name for part in formula[1:] for name in free(part)))


def with_other_constants(formula, rng):
    if formula[0] == "atom":
        pairs = zip(formula[2], TYPES[formula[1]], strict=True)
        return (*formula[:2], tuple((t[0], rng.choice(DOMAINS[k])) if t[0] == "constant" else t for t, k in pairs))
    if formula[0] in ("compare", "in"):
        return formula
    return tuple(with_other_constants(part, rng) if isinstance(part, tuple) else part for part in formula)


def show(formula, plus=()):
    kind = formula[0]
    if kind in ("atom", "compare", "in"):
        terms = [
            "_" if t[0] == "_" else "+" * (t[1] in plus) + t[1] if t[0] == "variable" else repr(t[1]).replace("'", '"')
            for t in formula[2]
        ]
        if kind == "in":
            return f"({terms[0]} in {{{', '.join(terms[1:])}}})"
        return f"{formula[1]}({', '.join(terms)})" if kind == "atom" else f"({terms[0]} {formula[1]} {terms[1]})"
    if kind in ("EXIST", "FORALL"):
        return f"({kind} {formula[1]} {show(formula[2], [name for name in plus if name != formula[1]])})"
    if kind == "!":
        return "!" + show(formula[1], plus)
    return f"({show(formula[1], plus)} {kind} {show(formula[2], plus)})"


def truth(formula, binding, values):
    """A truth value, or an array of them with one for each sampled world."""
    kind = formula[0]
    if kind in ("atom", "compare", "in"):
        terms = [None if t[0] == "_" else binding[t[1]] if t[0] == "variable" else t[1] for t in formula[2]]
        if kind != "atom":
            return np.bool_(terms[0] in terms[1:] if kind == "in" else COMPARE[formula[1]](*terms))
        choices = [DOMAINS[k] if term is None else [term] for term, k in zip(terms, TYPES[formula[1]], strict=True)]
        return sum(values.get((formula[1], row), 0) * 1 for row in itertools.product(*choices)) > np.int64(0)
    if kind in ("EXIST", "FORALL"):
        domain = DOMAINS[VARIABLES[formula[1]]]
        count = sum(truth(formula[2], binding | {formula[1]: value}, values) * 1 for value in domain)
        return count > 0 if kind == "EXIST" else count == len(domain)
    first = truth(formula[1], binding, values)
    if kind == "!":
        return ~first
    second = truth(formula[2], binding, values)
    return {"^": first & second, "v": first | second, "=>": ~first | second, "<=>": first == second}[kind]


def bindings(formula):
    names = free(formula)
    return [dict(zip(names, row, strict=True)) for row in itertools.product(*(DOMAINS[VARIABLES[n]] for n in names))]


class Case:
    """Random evidence, and random worlds that agree with it."""

    def __init__(self, rng):
        true = {atom for name in EVIDENCE for atom in ground_atoms(name) if rng.random() < 0.4}
        reach = {row for name, row in true if name == "F" and ("E", row[1:]) not in true}
        for _ in range(3):
            reach |= {(x, z) for x, y in reach for other, z in reach if y == other}
        ends = [x for x in DOMAINS["thing"] if true & {("E", (x,)), ("G", (x, 2))} and all(x != a for a, _ in reach)]
        scope = reach | {(x, "A") for x in ends}
        self.evidence = {name: [row for own, row in true if own == name] * 2 for name in EVIDENCE}
        true |= {("D", row) for row in reach} | {("N", (x,)) for x in ends}
        self.unknown = []
        for name, row in itertools.chain(*map(ground_atoms, QUERY)):
            given = rng.choice([name, "!" + name] + [None] * 6)
            if given:
                self.evidence.setdefault(given, []).append(row)
                true |= {(name, row)} if given == name else set()
            elif name != "R" or row in scope:
                self.unknown.append((name, row))
        generator = np.random.default_rng(rng.randrange(2**32))
        self.worlds = generator.random((len(self.unknown), 300)) < generator.choice([0.1, 0.5, 0.9], 300)
        self.values = dict.fromkeys(true, 1) | dict(zip(self.unknown, self.worlds, strict=True))

    def ground(self, formulas):
        declarations = "".join(f"{name}({', '.join(types)})\n" for name, types in (EVIDENCE | QUERY).items())
        with mln.Database(mln.parse(declarations + HEADER + "\n".join(formulas)), self.evidence) as database:
            grounding = database.ground(QUERY)
        found = [(name, tuple(row.values())[:-1]) for name, t in grounding.atoms.items() for row in t.to_pylist()]
        assert found == sorted(self.unknown) == self.unknown
        return grounding

    def factor_truths(self, network):
        for factor in range(network.factor_count):
            clauses = network.clauses_of(factor)
            yield np.all([np.any([self.worlds[i >> 1] != i & 1 for i in clause], 0) for clause in clauses], 0)


@pytest.mark.parametrize("seed", range(60))
def test_each_slot_counts_its_true_groundings(seed):
    rng = random.Random(seed)
    case = Case(rng)
    formulas = [random_formula(rng, rng.choice([1, 2, 2, 3])) for _ in range(4)]
    formulas += [with_other_constants(formulas[0], rng) for _ in range(4 * (seed % 2))]
    templates = [free(formula)[:1] if (seed + len(free(formula))) % 3 == 0 else [] for formula in formulas]
    lines = [f"// r{index}:\n1 {show(formula, templates[index])}" for index, formula in enumerate(formulas)]
    grounding = case.ground(lines)

    difference = {}
    for index, formula in enumerate(formulas):
        for binding in bindings(formula):
            key = (f"r{index}", tuple(binding[name] for name in templates[index]))
            difference[key] = difference.get(key, 0) + truth(formula, binding, case.values) * 1
    network = grounding.network
    for slot, scale, holds in zip(network.factor_slot, network.factor_scale, case.factor_truths(network), strict=True):
        difference[grounding.slots[slot]] = difference[grounding.slots[slot]] - scale * holds
    # Groundings that the evidence decides are left out, and add the same to every world.
    assert [key for key, values in difference.items() if np.ptp(values)] == [], "\n".join(lines)


@pytest.mark.parametrize("seed", range(60))
def test_a_hard_formula_allows_the_same_worlds(seed):
    rng = random.Random(-seed - 1)
    case = Case(rng)
    formula = ("v", random_formula(rng, 2), random_formula(rng, rng.choice([0, 1, 2])))
    allowed = np.ones(300, bool)
    for binding in bindings(formula):
        allowed &= truth(formula, binding, case.values)
    try:
        grounding = case.ground([show(formula) + "."])
    except mln.MlnError as error:
        assert "the evidence breaks the hard rule" in str(error)
        assert not allowed.any()
    else:
        assert grounding.weights().tolist() == [math.inf]
        assert (np.all([np.ones(300, bool), *case.factor_truths(grounding.network)], 0) == allowed).all()


@pytest.mark.parametrize("seed", range(40))
def test_once_gives_one_factor_for_each_distinct_clause(seed):
    rng = random.Random(1000 + seed)
    case = Case(rng)
    atoms = [random_atom(rng, EVIDENCE | DERIVED), *(random_atom(rng, QUERY) for _ in range(rng.choice([1, 2, 3])))]
    atoms[1:] = [atom for atom in atoms[1:] if ("_",) not in atom[2]]
    literals = [(atoms[0], True), *((atom, rng.random() < 0.5) for atom in atoms[1:])]
    clause = ("!", atoms[0])
    for atom, negated in literals[1:]:
        clause = ("v", clause, ("!", atom) if negated else atom)
    plus = free(clause)[: seed % 2]

    expected = set()
    for binding in bindings(clause):
        residual, satisfied = set(), False
        for atom, negated in literals:
            if np.ndim(value := truth(atom, binding, case.values)):
                row = tuple(binding[term[1]] if term[0] == "variable" else term[1] for term in atom[2])
                residual.add(2 * case.unknown.index((atom[1], row)) + negated)
            else:
                satisfied |= bool(value) != negated
        if residual and not satisfied and not any(literal ^ 1 in residual for literal in residual):
            expected.add((tuple(binding[name] for name in plus), frozenset(residual)))

    grounding = case.ground([f"@once 1 {show(clause, plus)}"])
    network = grounding.network
    found = [(grounding.slots[s][1], frozenset(*network.clauses_of(f))) for f, s in enumerate(network.factor_slot)]
    assert Counter(found) == Counter(expected)
