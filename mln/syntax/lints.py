"""Warnings: what is legal but is probably not what the author meant."""

from collections import Counter
from collections.abc import Collection, Iterator

from mln.errors import Problem, did_you_mean
from mln.syntax import tree
from mln.syntax.normal_form import normal_form
from mln.syntax.program import Derivation, Program, Rule
from mln.syntax.source import Statement
from mln.syntax.tree import Atom, Constant, Node, Variable


def lint(program: Program, supplied: Collection[str] | None = None, outputs: Collection[str] = ()) -> list[Problem]:
    """Each warning has a `code`: single-use, duplicate, unused, unsupplied or unknown-constant.

    `supplied` names the predicates that will have evidence, if that is known. `outputs` names those that are queried
    or read by the caller, and so need neither evidence nor a rule that uses them.
    """
    derivations = program.all_derivations
    problems = [*_duplicates(program, derivations), *_predicates(program, derivations, supplied, outputs)]
    for rule in program.rules:
        problems += [
            *_single_uses(rule, program),
            *_unknown_constants(program, rule.statement, rule.formula, rule.types),
        ]
    for derivation in derivations:
        problems += _single_uses(derivation, program)
        for part in (derivation.head, derivation.body):
            problems += _unknown_constants(program, derivation.statement, part, derivation.types)
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line, problem.column))


def _warning(statement: Statement, code: str, message: str, at: int | None = None) -> Problem:
    return statement.problem(message, at, "warning", code)


def _single_uses(rule: Rule | Derivation, program: Program) -> Iterator[Problem]:
    """In a formula, a lone variable is often meant: it is suspect if it hangs a literal loose or resembles another."""
    roots = (rule.written,) if isinstance(rule, Rule) else (rule.head, rule.body)
    variables = [node for root in roots for node in tree.walk(root) if isinstance(node, Variable)]
    uses = Counter(variable.name for variable in variables)
    atoms = [atom for root in roots for atom in tree.atoms_in(root)]
    if isinstance(rule, Rule):
        uses.update([*rule.template_variables, *filter(None, [rule.times])])
    for variable in variables:
        if uses[variable.name] > 1 or variable.name.startswith("_") or "#" in variable.name or len(atoms) < 2:
            continue
        shared = [name for name, kind in rule.types.items() if kind == rule.types.get(variable.name)]
        advice = did_you_mean(variable.name, shared) if len(variable.name) > 2 else ""
        home = next((atom for atom in atoms if variable in atom.parts), None)
        loose = home and all(uses[name] == 1 for name in tree.free_variables(home))
        concluded = isinstance(rule, Rule) and tree.operator_of(rule.written) == tree.IMPLIES
        concluded = concluded and variable.name in tree.free_variables(tree.parts_of(roots[0])[1])
        # A scope gives the variable its values.
        scoped = home and (program.definitions.get(home.predicate) or home).predicate in program.scopes
        if isinstance(rule, Derivation) or advice or loose or (concluded and not scoped):
            message = f"{variable.name} is used only once{advice or f'; if that is meant, call it _{variable.name}'}"
            yield _warning(rule.statement, "single-use", message, variable.at)


def _canonical(*nodes: Node) -> object:
    """Equal for statements that differ only in their variables' names and, mostly, in the order of their parts."""

    def outline(node: Node) -> str:
        label = "?" if isinstance(node, Variable) else getattr(node, "predicate", None) or tree.operator_of(node)
        return f"{label or getattr(node, 'value', '_')!r}({','.join(map(outline, tree.parts_of(node)))})"

    def ordered(node: Node) -> Node:
        node = tree.map_parts(node, ordered)
        if (operator := tree.operator_of(node)) in (tree.AND, tree.OR):
            return tree.Operation(operator, tuple(sorted(tree.parts_of(node), key=outline)))
        return node

    whole = tree.Operation("", tuple(ordered(normal_form(node)) for node in nodes))
    variables = [node for node in tree.walk(whole) if isinstance(node, Variable)]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(variable.name for variable in variables))}
    templates = frozenset(numbers[variable.name] for variable in variables if variable.template)
    return outline(whole), tuple(numbers[variable.name] for variable in variables), templates


def _duplicates(program: Program, derivations: list[Derivation]) -> Iterator[Problem]:
    seen: dict[object, Statement] = {}
    keyed = [((_canonical(rule.formula), rule.once, rule.times, rule.hard), rule.statement) for rule in program.rules]
    keyed += [((_canonical(rule.head, rule.body), False, None, False), rule.statement) for rule in derivations]
    for key, statement in keyed:
        if (earlier := seen.setdefault(key, statement)) != statement:
            yield _warning(statement, "duplicate", f"this says the same as the rule at {earlier.position}")


def _predicates(
    program: Program, derivations: list[Derivation], supplied: Collection[str] | None, outputs: Collection[str]
) -> Iterator[Problem]:
    users: dict[str, tuple[Statement, Atom]] = {}
    bodies = [(rule.statement, rule.formula, "") for rule in program.rules]
    for statement, body, head in bodies + [(rule.statement, rule.body, rule.head.predicate) for rule in derivations]:
        for atom in tree.atoms_in(body):
            if atom.predicate != head:
                users.setdefault(atom.predicate, (statement, atom))
    for name, predicate in program.predicates.items():
        made = name in outputs or name in program.scopes or name in program.facts or predicate.derived
        if name not in users and name not in outputs and name not in program.scopes and name not in (supplied or ()):
            advice = "" if predicate.declared else did_you_mean(name, users)
            yield _warning(predicate.statement, "unused", f"no rule uses {name}{advice}")
        elif name in users and supplied is not None and name not in supplied and not made:
            statement, atom = users[name]
            message = f"nothing supplies {name}: it has no evidence and no rule{did_you_mean(name, supplied)}"
            yield _warning(statement, "unsupplied", message, atom.at)


def _unknown_constants(program: Program, statement: Statement, root: Node, types: dict[str, str]) -> Iterator[Problem]:
    for node in tree.walk(root):
        terms = tree.parts_of(node)
        if isinstance(node, Atom):
            kinds: Collection[str] = program.predicates[node.predicate].types
        elif tree.operator_of(node) in ("=", "!=", tree.IN) and isinstance(terms[0], Variable):
            kinds = [types[terms[0].name]] * len(terms)
        else:
            continue
        for term, kind in zip(terms, kinds, strict=True):
            members = [str(member) for member in program.domains.get(kind, ())] if isinstance(term, Constant) else []
            if isinstance(term, Constant) and members and str(term.value) not in members:
                message = f"{term.value} is not in the declared set of {kind}{did_you_mean(str(term.value), members)}"
                yield _warning(statement, "unknown-constant", message, term.at)
