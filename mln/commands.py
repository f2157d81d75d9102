"""What each subcommand of `mln` does. Each imports only what it needs, since imports are most of a short run."""

from argparse import Namespace
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mln.errors import MlnError
from mln.syntax.loader import analyse, load
from mln.syntax.program import Program, SlotKey
from mln.syntax.source import Source
from mln.terminal import Reporter, check_output, opened
from mln.weight_files import read_weights, weight_files

if TYPE_CHECKING:
    from mln.queries import Query

_INTERRUPTED = 130
_LINES_A_WRITE = 20_000


def infer(arguments: Namespace) -> int:
    from mln import answers
    from mln.evidence import read_evidence
    from mln.inference import Interrupted

    seconds_left, reporter = answers.deadline_clock(arguments.time_limit), Reporter(arguments.quiet)
    if arguments.samples is not None if arguments.map else arguments.effort is not None:
        raise MlnError("--samples is for marginals, and --effort for --map")
    program, code = _load(arguments), 0
    try:
        answer = answers.infer(
            program,
            read_evidence(program, _files(arguments.evidence)),
            _query(program, arguments),
            most_likely=arguments.map,
            weights=_learned_weights(program, reporter),
            open_world=_names(arguments.open),
            closed_world=_names(arguments.closed),
            time_limit=seconds_left(),
            progress=reporter.progress,
            **_given(arguments, "method", "limit", "threads", "seed", "samples", "effort"),
        )
    except Interrupted as interruption:
        answer, code = interruption.result, _INTERRUPTED
    finally:
        reporter.clear()
    _write(arguments.output, answer.lines())
    network = answer.grounding.network
    if hidden := [
        name for name, own in answer.grounding.atom_sets.items() if own.count and name not in answer.query.predicates
    ]:
        reporter.say(f"also inferred, since their missing atoms are unknown: {','.join(hidden)} (see --closed)")
    reporter.say(f"{network.atom_count:,} atoms, {network.factor_count:,} ground formulas: {answer.result.summary()}")
    return code


def learn(arguments: Namespace) -> int:
    from mln import training
    from mln.answers import deadline_clock
    from mln.evidence import read_databases, read_evidence
    from mln.inference import Interrupted

    seconds_left, reporter = deadline_clock(arguments.time_limit), Reporter(arguments.quiet)
    program, code, databases = _load(arguments), 0, []
    for group in arguments.evidence:
        files = _files([group])
        databases += [read_evidence(program, files)] if files[1:] else read_databases(program, files)
    settings = _given(arguments, "method", "l1", "l2", "per_predicate", "limit", "threads")
    settings |= _given(arguments, "seed", "samples") if arguments.method == "newton" else {}
    settings |= {"max_iterations": arguments.iterations} if arguments.iterations else {}
    try:
        learned = training.learn(
            program,
            databases,
            _query(program, arguments).predicates if arguments.query or arguments.query_file else (),
            open_world=_names(arguments.open),
            time_limit=seconds_left(),
            progress=reporter.progress,
            **settings,
        )
    except Interrupted as interruption:
        learned, code = interruption.result, _INTERRUPTED
    finally:
        reporter.clear()
    _write(arguments.output, [learned.text().rstrip()])
    early = ", stopped early" if code or (arguments.time_limit is not None and (seconds_left() or 0) <= 0.01) else ""
    reporter.say(
        f"{_counted(len(learned.weights), 'weight')} learned from {_counted(len(databases), 'database')}{early}"
    )
    return code


def ground(arguments: Namespace) -> int:
    from mln import listing
    from mln.evidence import read_evidence
    from mln.grounding.database import Database

    program, reporter = _load(arguments), Reporter(arguments.quiet)
    query = _query(program, arguments)
    evidence = {**read_evidence(program, _files(arguments.evidence)), **query.constants(program)}
    with Database(program, evidence, arguments.limit, arguments.threads) as database:
        opening, closing = _names(arguments.open), _names(arguments.closed)
        try:
            found = database.ground(
                query.predicates, open_world=opening, closed_world=closing, progress=reporter.progress
            )
        finally:
            reporter.clear()
    if arguments.format == "wcnf":
        from mln.export import write_wcnf

        weights = found.weights(_learned_weights(program, reporter))
        with opened(arguments.output) as file:
            write_wcnf(found.network, weights, file, found.atom_names())
    else:
        _write(arguments.output, (listing.counts if arguments.format == "counts" else listing.ground_formulas)(found))
    reporter.say(f"{found.network.atom_count:,} atoms, {found.network.factor_count:,} ground formulas")
    return 0


def check(arguments: Namespace) -> int:
    from mln.syntax.lints import lint

    program, problems = analyse(arguments.program, arguments.dialect)
    if not problems:
        supplied = None
        try:
            queried = _query(program, arguments).predicates if arguments.query or arguments.query_file else []
            if arguments.evidence:
                given = [key.lstrip("!?~") for key in _checked_evidence(program, _files(arguments.evidence))]
                supplied = given if queried else None
        except MlnError as error:
            problems, queried = list(error.problems), []
        problems += lint(program, supplied, queried)
    errors = sum(problem.severity == "error" for problem in problems)
    counts = f"{_counted(errors, 'error')}, {_counted(len(problems) - errors, 'warning')}"
    _write(None, [*map(str, problems), f"{_counted(len(program.rules), 'formula')}: {counts}"])
    return int(bool(errors or (problems and arguments.strict)))


def lsp(arguments: Namespace) -> int:
    from mln.editor.server import serve

    serve(arguments.dialect)
    return 0


def _load(arguments: Namespace) -> Program:
    if misplaced := [name for name in arguments.program if name.lower().endswith(".db")]:
        raise MlnError(f"{misplaced[0]} is named like evidence, not like a program: put -e before it")
    program = load(arguments.program, arguments.dialect)
    sources = {item.source.file for item in (*program.statements, *(rule.statement for rule in program.rules))}
    check_output(arguments.output, [*arguments.program, *sources, *_files(arguments.evidence), *arguments.query_file])
    return program


def _checked_evidence(program: Program, files: list[str]) -> dict[str, Any]:
    from mln.evidence import read_evidence
    from mln.grounding.database import Database

    evidence = read_evidence(program, files)
    with Database(program, evidence) as database:
        database.check()
    return evidence


def _learned_weights(program: Program, reporter: Reporter) -> dict[SlotKey, float]:
    if files := weight_files(program):
        reporter.say(f"learned weights from {', '.join(map(str, files))}")
    return read_weights(files)


def _query(program: Program, arguments: Namespace) -> "Query":
    from mln.queries import read_query

    if not (arguments.query or arguments.query_file):
        raise MlnError("name the predicates to infer with -q, or a query file with -f")
    return read_query(program, [*arguments.query, *map(Source.read, arguments.query_file)])


def _names(options: list[str]) -> list[str]:
    return [name.strip() for option in options for name in option.split(",") if name.strip()]


def _files(options: list[str]) -> list[str]:
    return [name for option in options for name in ([option] if Path(option).exists() else _names([option]))]


def _given(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _write(output: str | None, lines: Iterable[str]) -> None:
    lines = iter(lines)
    with opened(output) as file:
        while some := list(islice(lines, _LINES_A_WRITE)):
            file.write("\n".join(some) + "\n")
