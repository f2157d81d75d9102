"""What is wrong with a rule folder, as far as can be told without reading a page."""

from collections.abc import Iterator, Mapping

import mln
from mln.errors import Problem, did_you_mean
from mln.syntax import tree
from mln.syntax.program import Derivation
from mln.syntax.source import Statement
from personfacts import locations
from personfacts.authoring.examples import read_examples
from personfacts.rulebook import STEP_QUERIES, Rulebook
from personfacts.settings import Settings

_QUERIES = [query for queries in STEP_QUERIES.values() for query in queries]
_ATTRIBUTE = 2  # its place among the arguments of Fact


def static_problems(rulebook: Rulebook, settings: Settings, need_weights: bool = True) -> list[Problem]:
    """In the order of files and lines."""
    lists = {
        path.relative_to(settings.gazetteers).with_suffix("").as_posix() for path in settings.gazetteers.rglob("*")
    }
    problems = [
        *_engine_warnings(rulebook),
        *_unknown_constants(rulebook, {"list": lists, "attribute": set(rulebook.attributes)}),
        *_incomplete_attributes(rulebook),
        *read_examples(rulebook.steps["attributes"].program)[1],
    ]
    try:
        if need_weights:
            rulebook.require_weights()
    except mln.MlnError as error:
        problems += error.problems
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line, problem.column))


def _engine_warnings(rulebook: Rulebook) -> list[Problem]:
    """The shipped rules declare all that the program supplies or reads. A folder need not use the whole of it."""
    is_shipped = rulebook.folder.resolve() == locations.RULES.resolve()
    shipped = rulebook.program if is_shipped else mln.load(sorted(locations.RULES.glob("*.mln")))
    supplied = [name for name, predicate in shipped.predicates.items() if not predicate.derived]
    known = {own.position for name, own in rulebook.program.predicates.items() if name in shipped.predicates}
    found = mln.lint(rulebook.program, supplied, _QUERIES)
    return [problem for problem in found if problem.code != "unused" or (problem.file, problem.line) not in known]


def _unknown_constants(rulebook: Rulebook, known: Mapping[str, set[str]]) -> Iterator[Problem]:
    """A misspelt word list or attribute makes a rule that never fires."""
    program = rulebook.steps["attributes"].program
    rules: list[mln.Rule | Derivation] = [*program.rules, *_derivations_for_facts(program)]
    for rule in rules:
        for root in (rule.head, rule.body) if isinstance(rule, Derivation) else (rule.formula,):
            for constant, kind in _typed_constants(root, program, rule.types):
                if kind in known and constant.value not in known[kind]:
                    what = "word list" if kind == "list" else "attribute"
                    advice = did_you_mean(str(constant.value), known[kind])
                    if kind == "attribute" and not advice:
                        advice = f'; declare it with define Name(d, e, x) = Fact(d, e, "{constant.value}", x)'
                    yield _warning(rule.statement, f'there is no {what} "{constant.value}"{advice}', constant.at)


def _derivations_for_facts(program: "mln.Program") -> list[Derivation]:
    """Those that the attribute step reads: later steps have attributes of their own."""
    rules = list(program.scopes.get("Fact", ()))
    pending = {atom.predicate for rule in program.rules for atom in tree.atoms_in(rule.formula)}
    pending, seen = pending.union(*(rule.reads for rule in rules)), set()
    while pending:
        seen.add(name := pending.pop())
        rules += program.derivations.get(name, ())
        pending |= {read for rule in program.derivations.get(name, ()) for read in rule.reads} - seen
    return rules


def _typed_constants(
    root: tree.Node, program: "mln.Program", types: Mapping[str, str]
) -> Iterator[tuple[tree.Constant, str]]:
    for node in tree.walk(root):
        terms = tree.parts_of(node)
        if isinstance(node, tree.Atom):
            kinds = list(program.predicates[node.predicate].types)
        elif tree.operator_of(node) in ("=", "!=", tree.IN) and isinstance(terms[0], tree.Variable):
            kinds = [types[terms[0].name]] * len(terms)
        else:
            continue
        yield from ((term, kind) for term, kind in zip(terms, kinds, strict=True) if isinstance(term, tree.Constant))


def _incomplete_attributes(rulebook: Rulebook) -> Iterator[Problem]:
    """An attribute needs candidates, and a prior: without one, a candidate with no support at all stands at 0.5."""
    step = rulebook.steps["attributes"]
    heads = (rule.head for rule in _derivations_for_facts(step.program))
    offered = {term.value for head in heads for term in head.parts if isinstance(term, tree.Constant)}
    learned = {constant for _, constants in step.weights.values for constant in constants}
    priors = [rule.formula for rule in step.program.rules if len(tree.atoms_in(rule.formula)) == 1]
    written = {getattr(tree.atoms_in(prior)[0].parts[_ATTRIBUTE], "value", None) for prior in priors}
    for name, definition in step.program.definitions.items():
        attribute = getattr(definition.arguments[_ATTRIBUTE], "value", None) if definition.predicate == "Fact" else None
        if attribute and attribute not in offered:
            advice = f'write a rule such as Offer(m, "{attribute}") :- Shape(m, "proper") ^ Near(m)'
            yield _warning(definition.statement, f"nothing offers a candidate for {attribute}: {advice}")
        elif attribute and step.weights.texts and attribute not in learned | written:
            advice = f"write one such as -3.0 {name}(d, e, x), or learn from pages labelled with it"
            yield _warning(
                definition.statement, f"{attribute} has no prior, so any candidate may be reported: {advice}"
            )


def _warning(statement: Statement, message: str, at: int | None = None) -> Problem:
    inside = at is not None and statement.start <= at < statement.end
    return statement.problem(message, at if inside else None, "warning")
