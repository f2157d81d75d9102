"""The checks that need pages, and how problems are shown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from mln.errors import Problem
from personfacts.authoring.display import painted, short_path, styled
from personfacts.rulebook import Step
from personfacts.settings import Settings

if TYPE_CHECKING:
    from personfacts.analysis import Analysed


def silent_rules(pages: Sequence["Analysed"], step: Step, settings: Settings) -> Iterator[Problem]:
    """A warning for each rule that has no ground formula on these pages."""
    import numpy as np

    from personfacts.attributes import extra_evidence, open_database
    from personfacts.gazetteers import load_gazetteers

    with open_database(pages, step, extra_evidence(load_gazetteers(settings.gazetteers).seeds)) as database:
        grounding = database.ground(["Fact"])
    used = np.bincount(grounding.network.factor_slot, minlength=len(grounding.slots))
    fired = {grounding.slots[slot][0] for slot in np.flatnonzero(used)}
    for rule in step.program.rules:
        if rule.name not in fired:
            yield rule.statement.problem(f"{rule.name} never fires on these pages", severity="warning", code="silent")


def problem_lines(problem: Problem, reasons: Iterable[str] = ()) -> Iterator[str]:
    heading, *rest = str(replace(problem, file=short_path(problem.file) if problem.file else "")).split("\n")
    colour = "red" if problem.severity == "error" else "yellow"
    yield heading.replace(f"{problem.severity}:", painted(styled(f"{problem.severity}:", colour)), 1)
    yield from rest
    yield from (f"    {reason}" for reason in reasons)
