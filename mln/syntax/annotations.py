"""What stands before a formula: its weight, `@once`, `@each`, `@fixed` and `@times(s)`."""

import math
import re
from typing import NamedTuple

from mln.errors import MlnError, did_you_mean
from mln.syntax.dialects import Dialect
from mln.syntax.source import Statement

NUMBER = r"[-+]?(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?+"
_WEIGHT = re.compile(rf"({NUMBER})(?![0-9.])(?!\s*(?:[<>=/%]|!=|[-+*]\s|in\s*\{{))\s*")
_ANNOTATION = re.compile(r"@(?:times\s*\(\s*(\w+)\s*\)|([A-Za-z]\w*))\s*")
_ALCHEMY_FIXED = re.compile(r"([-+]?[0-9]*\.[0-9]+)\s*\.\s+")
_TUFFY_FIXED = re.compile(r"@\s*")
_TUFFY_SCALE = re.compile(r"([a-z]\w*)\s*:(?![-=])\s*")
_QUOTIENT = rf"({NUMBER})(?:\s*/\s*({NUMBER}))?"
_PRACMLN_WEIGHT = re.compile(rf"(-?)(log|logx)\(\s*{_QUOTIENT}\s*\)\s*|({NUMBER})\s*/\s*({NUMBER})\s+")
_LOG_OF_ZERO = -100.0  # pracmln's logx(0)


class Annotations(NamedTuple):
    end: int  # the offset at which the formula starts
    weight: float | None = None
    once: bool | None = None
    fixed: bool = False
    times: str | None = None


def read_annotations(statement: Statement, dialect: Dialect) -> Annotations:
    code, at, end = statement.source.code, statement.start, statement.end
    weight, once, fixed, times = None, None, False, None
    while True:
        if weight is None and dialect.name == "pracmln" and (match := _PRACMLN_WEIGHT.match(code, at, end)):
            weight = _computed_weight(match)
        elif weight is None and dialect.name == "alchemy" and (match := _ALCHEMY_FIXED.match(code, at, end)):
            weight, fixed = float(match[1]), True
        elif weight is None and (match := _WEIGHT.match(code, at, end)):
            weight = float(match[1])
        elif dialect.name == "tuffy" and (match := _TUFFY_FIXED.match(code, at, end)):
            fixed = True
        elif weight is None and dialect.name == "tuffy" and (match := _TUFFY_SCALE.match(code, at, end)):
            weight, fixed, times = 1.0, True, match[1]
        elif match := _ANNOTATION.match(code, at, end):
            if match[1]:
                times = match[1]
            elif match[2] in ("once", "each"):
                once = match[2] == "once"
            elif match[2] == "fixed":
                fixed = True
            else:
                advice = did_you_mean(f"@{match[2]}", ["@once", "@each", "@fixed", "@times(variable)"])
                message = f"@{match[2]} is not one of @once, @each, @fixed and @times(variable){advice}"
                raise MlnError(statement.problem(message, at))
        else:
            return Annotations(at, weight, once, fixed, times)
        if weight is not None and not math.isfinite(weight):
            raise MlnError(statement.problem("a weight is a finite number; a full stop makes a formula hard", at))
        at = match.end()


def _computed_weight(match: re.Match[str]) -> float:
    try:
        if not match[2]:
            return float(match[5]) / float(match[6])
        ratio = float(match[3]) / float(match[4] or 1)
        return (-1 if match[1] else 1) * (_LOG_OF_ZERO if match[2] == "logx" and not ratio else math.log(ratio))
    except (ValueError, ZeroDivisionError):
        return math.nan
