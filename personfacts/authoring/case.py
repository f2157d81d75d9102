"""One name's pages, judged as `extract` or `evaluate` would judge them, with the database kept open for questions."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Self

from mln.errors import did_you_mean
from personfacts.analysis import Analysed, page_constant, person_constant
from personfacts.attributes import ground_candidates, open_database
from personfacts.authoring.losses import Tracer, places_of
from personfacts.authoring.material import Material, RunMaterial, is_same
from personfacts.authoring.misses import Inquiry
from personfacts.authoring.places import Places
from personfacts.errors import UserError
from personfacts.evaluation.fold_cache import remembered
from personfacts.evaluation.judging import UNSEEN, Group, judge, seed_evidence
from personfacts.gazetteers import load_gazetteers
from personfacts.model import Skipped
from personfacts.pipeline import PAGES_PER_GROUP, readable
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings


class Case:
    """With `in_folds`, a name that the stored weights were learned from gets its fold's weights, if there are any."""

    def __init__(self, items: Sequence[Analysed | Skipped], settings: Settings, in_folds: bool = False) -> None:
        self.rulebook = load_rulebook(settings.rules)
        self.step = self.rulebook.steps["attributes"]
        self.pages = readable(items)
        self.skipped = [item for item in items if isinstance(item, Skipped)]
        names = sorted({analysed.page.name for analysed in self.pages})
        folds = remembered(names, self.step, settings) if in_folds else []
        self.group = folds[0] if folds else Group(UNSEEN, names, self.step.weights)
        self._in_sample = in_folds and not folds and any(map(self.step.weights.learned_from, names))
        self._extra = seed_evidence(folds, load_gazetteers(settings.gazetteers).seeds)
        self.database = open_database(self.pages, self.step, self._extra)
        candidates = ground_candidates(self.database, self.pages, self.group.weights.values)
        self.held_out = judge(self.pages, candidates, [self.group], settings.threshold)
        self.places = Places(self.pages)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.held_out)

    def page(self, page_id: str) -> Analysed:
        return next(analysed for analysed in self.pages if analysed.page.id == page_id)

    def inquiry(self, page_id: str) -> Inquiry:
        return Inquiry(self.page(page_id), self.step, self._extra)

    def ground_atom(self, atom: int) -> tuple[str, tuple[str, ...]]:
        page, attribute, value = self.held_out.candidates.atoms[atom]
        return "Fact", (page_constant(page), person_constant(page), attribute, value)

    def atoms_with(self, value: str, page: str | None, attribute: str | None) -> list[int]:
        """The candidates with this value, the likeliest first."""
        found = [
            atom
            for atom, (own_page, own_attribute, own_value) in enumerate(self.held_out.candidates.atoms)
            if page in (None, own_page.id) and attribute in (None, own_attribute) and is_same(value, own_value)
        ]
        return sorted(found, key=lambda atom: -self.held_out.probabilities[atom])

    def notes(self) -> Iterator[str]:
        if self.group.label != UNSEEN:
            yield f"The weights are those of {self.group.label}, which never saw this name."
        elif self._in_sample:
            yield "The weights were learned from this name. After `evaluate` or `watch`, its fold's weights are used."
        for rule in sorted(self.step.texts.keys() - self.group.weights.texts.keys()):
            yield f"The rule {rule} has no weight yet, so it counts for nothing."


def open_case(material: Material, settings: Settings, value: str, page: str | None) -> Case:
    """For the first name with a page that has the value, or failing that for the only name that could be meant."""
    ids = {item.page if isinstance(item, Skipped) else item.id: item.name for item in material.items}
    if page is not None and page not in ids:
        raise UserError(f"{material.source} has no page {page!r}{did_you_mean(page, ids) or '.'}")
    names = {
        item.name for item in material.items if page in (None, item.page if isinstance(item, Skipped) else item.id)
    }
    tried: set[str] = set()
    for name in chain(material.names_with(value, page, settings), names if len(names) == 1 else ()):
        if name in tried:
            continue
        tried.add(name)
        items = material.analysed(settings, name)
        holding = [at for at, item in enumerate(items) if _concerns(item, value, page, material)]
        if holding or len(names) == 1:
            first = (holding or [0])[0] // PAGES_PER_GROUP * PAGES_PER_GROUP
            return Case(items[first : first + PAGES_PER_GROUP], settings, not isinstance(material, RunMaterial))
    raise UserError(f'No page of {material.source} has "{value}" in its text. Check the spelling, or give --name.')


def _concerns(item: Analysed | Skipped, value: str, page: str | None, material: Material) -> bool:
    if isinstance(item, Skipped):
        return item.page == page
    labelled = any(is_same(value, known) for values in (item.page.labels or {}).values() for known in values)
    recorded = any((fact.name, fact.page) == (item.page.name, item.page.id) for fact in material.recorded(value))
    return page in (None, item.page.id) and (labelled or recorded or bool(places_of(value, item.text, re.IGNORECASE)))


def check_attribute(attribute: str | None, settings: Settings) -> str | None:
    """The attribute as the rules spell it."""
    known = load_rulebook(settings.rules).attributes
    spelled = attribute and re.sub(r"[\s_-]", "", attribute).lower()
    if spelled is None or attribute in known or spelled in known:
        return attribute if attribute in known else spelled
    raise UserError(
        f"There is no attribute {attribute!r}{did_you_mean(spelled, known) or '.'} They are {', '.join(known)}."
    )
