"""Runs the rules' examples: all of them as one batch of small pages, through the pipeline's own stages."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

import mln
from personfacts.analysis import Analysed, analyse
from personfacts.attributes import Candidates, extra_evidence, ground_candidates, open_database
from personfacts.authoring.display import quoted
from personfacts.authoring.examples import Example
from personfacts.authoring.misses import Inquiry
from personfacts.gazetteers import load_gazetteers
from personfacts.model import Skipped
from personfacts.rulebook import Step
from personfacts.settings import Settings


def failures(examples: Sequence[Example], step: Step, settings: Settings) -> Iterator[tuple["mln.Problem", list[str]]]:
    """For each example that does not hold, a problem and the lines that say why."""
    if not examples:
        return
    pages = analyse([example.page(str(number)) for number, example in enumerate(examples)], settings)
    read = [page for page in pages if isinstance(page, Analysed)]
    step = replace(step, program=step.program.only(example.rule.name for example in examples))
    extra = extra_evidence(load_gazetteers(settings.gazetteers).seeds)
    with open_database(read, step, extra) as database:
        fired = _fired(ground_candidates(database, read))
    for example, page in zip(examples, pages, strict=True):
        name, value = example.rule.name, example.value
        if isinstance(page, Skipped):
            yield example.problem(f"this example cannot be read: {page.reason}"), []
            continue
        if "Target" not in page.tables:
            advice = f'For somebody else, write {"yes" if example.fires else "no"} for Their Name: "text"'
            yield example.problem(f"this example does not name {example.person}"), [advice]
            continue
        values = fired[name, page.page.id]
        hits = values if value is None else values & {value, value.strip('"')}
        if hits and not example.fires:
            yield example.problem(f"{name} should not fire here, but does on {_listed(hits)}"), []
        elif example.fires and not hits:
            wanted, instead = f" on {quoted(value)}" if value else "", f", only on {_listed(values)}" if values else ""
            with Inquiry(page, step, extra) as inquiry:
                attempt = inquiry.attempt(example.rule, None, value)
                lines = list(inquiry.why_no_fire(example.rule, attempt, value)) if attempt else []
            yield example.problem(f"{name} does not fire{wanted}{instead}"), lines


def _fired(candidates: Candidates) -> defaultdict[tuple[str, str], set[str]]:
    """By rule and page, the values in its ground formulas."""
    network, slots = candidates.grounding.network, candidates.grounding.slots
    literal_slots = np.repeat(network.factor_slot, np.diff(network.clause_start[network.factor_start]))
    fired: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for slot, atom in zip(literal_slots.tolist(), (network.literals >> 1).tolist(), strict=True):
        page, _, value = candidates.atoms[atom]
        fired[slots[slot][0], page.id].add(value)
    return fired


def _listed(values: Collection[str]) -> str:
    return ", ".join(map(quoted, sorted(values)))
