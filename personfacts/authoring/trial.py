"""Runs the rules' examples: all of them as one batch of small pages, through the pipeline's own stages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

import mln
from personfacts.analysis import analyse, page_constant, person_constant
from personfacts.attributes import ground_candidates, open_database
from personfacts.authoring.examples import Example
from personfacts.authoring.misses import describe_miss, miss_of
from personfacts.gazetteers import LISTED, load_gazetteers, seed_rows
from personfacts.model import Page
from personfacts.pipeline import readable
from personfacts.rulebook import Step
from personfacts.settings import Settings


def failures(examples: Sequence[Example], step: Step, settings: Settings) -> Iterator["mln.Problem"]:
    """A problem for each example that does not hold."""
    # Each page has a person of its own, so that no rule joins two examples.
    pages = [Page(e.person, str(number), e.text, person=str(number)) for number, e in enumerate(examples)]
    analysed = readable(analyse(pages, settings))
    seeds = {"Seed": seed_rows(LISTED, load_gazetteers(settings.gazetteers).seeds)}
    tried = Step(step.name, step.program.only(e.rule.name for e in examples), step.weights, step.weights_path)
    with open_database(analysed, tried, seeds) as database:
        candidates = ground_candidates(database, analysed)
        network, slots = candidates.grounding.network, candidates.grounding.slots
        literal_slots = np.repeat(network.factor_slot, np.diff(network.clause_start[network.factor_start]))
        fired: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for slot, atom in zip(literal_slots.tolist(), (network.literals >> 1).tolist(), strict=True):
            page, _, value = candidates.atoms[atom]
            fired[slots[slot][0], page.id].add(value)
        for example, page in zip(examples, pages, strict=True):
            name, values = example.rule.name, fired[example.rule.name, page.id]
            hits = values if example.value is None else values & {example.value, example.value.strip('"')}
            if hits and not example.fires:
                yield example.problem(f"{name} should not fire here, but does on {_listed(hits)}")
            elif example.fires and not hits:
                atom = (page_constant(page), person_constant(page), None, example.value)
                miss = miss_of(database, name, atom)
                wanted = f" on {_listed({example.value})}" if example.value else ""
                instead = f", only on {_listed(values)}" if values else ""
                yield example.problem(f"{name} does not fire{wanted}{instead}: {describe_miss(miss)}")


def _listed(values: set[str]) -> str:
    return ", ".join(f'"{value}"' for value in sorted(values))
