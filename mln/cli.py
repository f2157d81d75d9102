"""The `mln` command's arguments and exit codes. What it does is in `commands`, imported only when needed."""

import argparse
import gc
import math
import os
import sys
from collections.abc import Callable, Sequence

_DIALECTS = ("native", "alchemy", "tuffy", "pracmln")
_INTERRUPTED = 130
# What people type who come from Alchemy or Tuffy.
_PEER_FLAGS = {
    "-i": "give the program with no flag, and name its engine with --dialect",
    "-r": "use -o",
    "-a": "use --map",
    "-m": "use --map",
    "-ms": "use --method mcsat",
    "-marginal": "give nothing: marginals are the default",
    "-maxSteps": "use --samples",
    "-mcsatSamples": "use --samples",
    "-ne": "use -q",
    "-g": "use --method pl",
    "-d": "use --method newton",
    "-cw": "use --closed",
}


def _at_least(least: int, kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return value

    return number


def _output(name: str) -> str | None:
    return None if name == "-" else name


class _Version(argparse.Action):
    """Unlike argparse's own action, it looks the version up only when asked, which is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"mln {version('personfacts')}")
        parser.exit()


def _command(commands: "argparse._SubParsersAction", name: str, summary: str) -> argparse.ArgumentParser:
    command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
    command.add_argument("--dialect", choices=_DIALECTS, default="native", help="whose files these are")
    if name == "lsp":
        command.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")
        return command
    add = command.add_argument
    add("program", nargs="+", metavar="PROGRAM.mln", help="one or more files that form a program")
    each = "each file, or comma-joined group, is one training database" if name == "learn" else "may be repeated"
    evidence = ("-e", "--evidence", *(["-t"] if name == "learn" else []))
    add(*evidence, action="append", default=[], metavar="FILE.db", required=name == "learn", help=each)
    add("-q", "--query", action="append", default=[], metavar="Pred,Pred", help="predicates, or atoms like 'P(A,x)'")
    add("-f", "--query-file", action="append", default=[], metavar="FILE", help="a file of the same")
    if name == "check":
        add("--strict", action="store_true", help="fail on warnings too")
        return command
    add("-o", "--output", type=_output, metavar="FILE", help="instead of standard output")
    add("--open", action="append", default=[], metavar="Pred,Pred", help="their missing atoms are unknown")
    if name != "learn":
        add("--closed", action="append", default=[], metavar="Pred,Pred", help="their missing atoms are false")
    add("--limit", type=_at_least(1, int), default=50_000_000, metavar="N", help="most groundings (%(default)s)")
    add("--threads", type=_at_least(1, int), default=1, metavar="N", help="cores to use (%(default)s)")
    add("--quiet", action="store_true", help="no progress and no summary")
    if name != "ground":
        add("--seed", type=_at_least(0, int), metavar="N", help="the same seed gives the same answer (0)")
        add("--samples", type=_at_least(1, int), metavar="N", help="for the methods that sample")
        add("--time-limit", type=_at_least(0, float), metavar="SECONDS", help="then give the best answer so far")
    return command


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mln", description="Markov logic: inference, learning and checks.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)

    add = _command(commands, "infer", "print the probability of each query atom").add_argument
    add("--map", action="store_true", help="print the true atoms of the most probable world instead")
    methods = "exact, enumerate, eliminate; mcsat, gibbs, bp; with --map: ilp, search, maxproduct"
    add("--method", default="auto", help=f"auto (picks for each component); {methods}")
    add("--effort", type=_at_least(0, float), metavar="X", help="with --map: search X times as long")

    add = _command(commands, "learn", "learn the weights, and print the program with them").add_argument
    methods = "pseudo-likelihood, diagonal Newton, or likelihood by belief propagation"
    add("--method", choices=("pl", "newton", "bp"), default="pl", help=f"{methods} (%(default)s)")
    add("--l1", type=_at_least(0, float), default=0.0, metavar="X", help="penalty on a weight's size (%(default)s)")
    add("--l2", type=_at_least(0, float), default=0.01, metavar="X", help="1 / variance of the prior (%(default)s)")
    add("--per-predicate", action="store_true", help="give each predicate the same say, as Alchemy's -g does")
    add("--iterations", type=_at_least(1, int), metavar="N", help="stop after this many")

    add = _command(commands, "ground", "print the ground formulas that the evidence leaves undecided").add_argument
    add("--format", choices=("text", "counts", "wcnf"), default="text", help="counts: a line a rule (%(default)s)")

    _command(commands, "check", "report every error and warning in a program and its evidence")
    _command(commands, "lsp", "serve editors over the Language Server Protocol")
    return parser


def run(argv: Sequence[str] | None = None) -> int:
    """The exit code: 0, 1 for faulty input, 2 for faulty arguments, 130 after Ctrl-C."""
    parser = _parser()
    arguments, unknown = parser.parse_known_args(argv)
    if unknown:
        advice = "".join(f"\n  for {flag}, {_PEER_FLAGS[flag]}" for flag in unknown if flag in _PEER_FLAGS)
        parser.error(f"unrecognized arguments: {' '.join(unknown)}{advice}")
    from mln.errors import MlnError

    try:
        from mln import commands

        return getattr(commands, arguments.command)(arguments)
    except MlnError as error:
        print(error, file=sys.stderr)
    except MemoryError:
        print("error: out of memory; `mln ground --format counts` shows which rule is large", file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return _INTERRUPTED
    return 1


def main() -> None:
    # Starting BLAS threads and sweeping for cycles both cost more than a typical run's inference.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 50, 50)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    code = run()
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
