"""A Markov logic engine. Its parts are imported when first used, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mln.answers import Answer, infer
    from mln.errors import MlnError, Position, Problem
    from mln.evidence import read_evidence
    from mln.grounding.attempts import Attempt
    from mln.grounding.database import Database
    from mln.grounding.result import Grounding
    from mln.syntax.lints import lint
    from mln.syntax.loader import load, parse
    from mln.syntax.program import Predicate, Program, Rule, SlotKey
    from mln.training import Learned, learn

__all__ = [
    "Answer",
    "Attempt",
    "Database",
    "Grounding",
    "Learned",
    "MlnError",
    "Position",
    "Predicate",
    "Problem",
    "Program",
    "Rule",
    "SlotKey",
    "infer",
    "learn",
    "lint",
    "load",
    "parse",
    "read_evidence",
]

_HOMES = {
    "answers": ("Answer", "infer"),
    "evidence": ("read_evidence",),
    "training": ("Learned", "learn"),
    "errors": ("MlnError", "Position", "Problem"),
    "grounding.attempts": ("Attempt",),
    "grounding.database": ("Database",),
    "grounding.result": ("Grounding",),
    "syntax.lints": ("lint",),
    "syntax.loader": ("load", "parse"),
    "syntax.program": ("Predicate", "Program", "Rule", "SlotKey"),
}
_SUBPACKAGES = ("explanation", "export", "inference", "learning", "network")


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"mln.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"mln.{home}"), name)
    raise AttributeError(f"module 'mln' has no attribute {name!r}")
