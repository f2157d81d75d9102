"""Pages held in memory, to be judged by one version of the rules after another.

Only rules whose meaning changed are grounded again. Only rules whose text changed are fitted again, with all other
weights held still, and never on the names that they then judge.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

import mln
from mln.network import Network
from personfacts.analysis import Analysed
from personfacts.attributes import Candidates, ground_candidates
from personfacts.evaluation.fold_cache import remembered
from personfacts.evaluation.held_out import DEFAULT_FOLDS, CrossValidation
from personfacts.evaluation.judging import UNSEEN, Group, HeldOut, judge, seed_evidence, with_network
from personfacts.gazetteers import LISTED, load_gazetteers
from personfacts.rulebook import Step, load_rulebook
from personfacts.settings import Settings
from personfacts.signatures import Signatures
from personfacts.tables import batch_tables
from personfacts.training.fitting import Fitter, folds_of
from personfacts.training.labels import labels_of
from personfacts.training.learn import labelled_names
from personfacts.training.privacy import Privacy
from personfacts.training.seed_use import check_seed_use, usable_slots
from personfacts.weights import Slot


def fitted_folds(pages: Sequence[Analysed], settings: Settings, notify: Callable[[str], object]) -> list[Group]:
    """Folds for the labelled names that the stored weights were learned from, fitted to these very rules."""
    rulebook = load_rulebook(settings.rules)
    if not any(map(rulebook.steps["attributes"].weights.learned_from, labelled_names(pages, rulebook.attributes))):
        return []
    validation = CrossValidation(pages, settings)
    if validation.stored() is None:
        notify(f"Fitting {len(validation.folds)} folds, as the weights were learned from these names. They are kept.")
    return validation.fit()


def quick_held_out(pages: Sequence[Analysed], settings: Settings) -> HeldOut | None:
    """Out-of-fold facts with no full fit: from the folds last used with this rule folder, or None if there are none."""
    rulebook = load_rulebook(settings.rules)
    step = rulebook.steps["attributes"]
    seen = set(filter(step.weights.learned_from, labelled_names(pages, rulebook.attributes)))
    folds = remembered(seen, step, settings)
    if seen != {name for fold in folds for name in fold.names}:
        return None
    return Bench(pages, folds, settings).judge(step)


class Bench:
    """The names in `folds` are judged by their fold's weights, and all others by the stored ones."""

    # The grounding of the rules last judged.
    candidates: Candidates

    def __init__(self, pages: Sequence[Analysed], folds: Sequence[Group], settings: Settings) -> None:
        self.pages, self.folds, self.settings = pages, folds, settings
        self.labelled = {analysed.page.name for analysed in pages if analysed.page.labels}
        self._tables: dict[str, Any] = {}
        self._scope_tables: dict[str, pa.Table] = {}
        self._types: dict[str, tuple[str, ...]] = {}
        self._scope, self._grounded = "", dict[str, object]()
        self._labels: NDArray[np.int8] | None = None

    def judge(
        self, step: Step, settings: Settings | None = None, unfitted: Callable[[Group], Iterable[str]] = lambda _: ()
    ) -> HeldOut:
        """`settings` may point to other seeds than before, but not to other word lists: those change the pages.

        `unfitted` names the new rules that a group is to do without.
        """
        self.settings = settings or self.settings
        if any(fold.seeds for fold in self.folds):
            check_seed_use(step, load_gazetteers(self.settings.gazetteers))
        groups = self._groups(step)
        edited = [self._edited(step, group) for group in groups]
        candidates = self._ground(step, groups, set().union(*edited))
        edited = [own.difference(unfitted(group)) for group, own in zip(groups, edited, strict=True)]
        if any(edited):
            groups = self._refitted(step, candidates, groups, edited)
        return judge(self.pages, candidates, groups, self.settings.threshold)

    def labels(self, candidates: Candidates) -> NDArray[np.int8]:
        """For each atom of the rules last judged: 1, 0 or -1."""
        if self._labels is None:
            self._labels = labels_of(candidates)
        return self._labels

    def open_database(self, step: Step, derived: Mapping[str, pa.Table] | None = None) -> "mln.Database":
        """`derived` has tables that are known to be up to date, to be given as evidence instead of computed."""
        if missing := {name: types for name, types in step.types.items() if self._types.get(name) != types}:
            self._tables |= {name: _encoded(table) for name, table in batch_tables(self.pages, missing).items()}
            self._types |= missing
        program, derived = step.program, derived or {}
        program = replace(
            program,
            predicates=program.predicates
            | {name: replace(program.predicates[name], derived=False) for name in derived},
            derivations={name: rules for name, rules in program.derivations.items() if name not in derived},
        )
        return mln.Database(program, {**self._tables, **self._seeds(), **derived}, threads=self.settings.jobs)

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(self.pages, load_gazetteers(self.settings.gazetteers).lexicon)

    def _seeds(self) -> dict[str, Any]:
        return seed_evidence(self.folds, load_gazetteers(self.settings.gazetteers).seeds)

    def _groups(self, step: Step) -> list[Group]:
        others = {analysed.page.name for analysed in self.pages}.difference(*(fold.names for fold in self.folds))
        # They share the stored weights, and are dealt out only so that a new rule can be fitted to the rest.
        dealt = [*folds_of(others & self.labelled, DEFAULT_FOLDS), sorted(others - self.labelled)]
        return [*self.folds, *(Group(UNSEEN, names, step.weights) for names in dealt if names)]

    @staticmethod
    def _edited(step: Step, group: Group) -> set[str]:
        """Stored weights outlive an edit here as they do in `extract`: they may come from far more names than these."""
        known = group.weights.texts
        if group.label == UNSEEN:
            return step.texts.keys() - known.keys()
        return {rule for rule, text in step.texts.items() if known.get(rule) != text}

    def _ground(self, step: Step, groups: Sequence[Group], edited: Collection[str]) -> Candidates:
        """A template is grounded for the constants that have a weight, or for all if it is to be fitted."""
        signatures, seeds = Signatures(step.program), self._seeds()
        # An Offer rule may read the seeds.
        scope = signatures.scope + repr(seeds)
        weighted: dict[str, set[Slot]] = {rule.name: set() for rule in step.program.rules}
        for slot in (slot for group in groups for slot in group.weights.values if slot[0] in weighted):
            weighted[slot[0]].add(slot)
        wanted: dict[str, object] = {
            rule: (signature, None if rule in edited else weighted[rule])
            for rule, signature in signatures.rules.items()
        }
        stale = {rule for rule in wanted if self._grounded.get(rule) != wanted[rule]}
        only_slots = set().union(*weighted.values())
        fresh = scope != self._scope
        if not fresh and wanted == self._grounded:
            return _under(step, self.candidates)
        with self.open_database(step, None if fresh else self._scope_tables) as database:
            if fresh:
                candidates = ground_candidates(database, self.pages, only_slots)
                read = {name for scope in step.program.scopes.get("Fact", ()) for name in scope.reads}
                scope_tables = {name: _encoded(database.table(name)) for name in read & step.program.derivations.keys()}
                # Plain rules have been grounded in full, so only the templates among the edited ones remain.
                stale = {rule for rule in edited if step.program.rule(rule).template_variables}
            else:
                candidates, scope_tables = self.candidates, self._scope_tables
            requests = [(stale.intersection(edited), None), (stale.difference(edited), only_slots)]
            parts = [database.ground(["Fact"], rules, slots) for rules, slots in requests if rules]
        candidates = _under(step, _spliced(candidates, wanted.keys() - stale, parts))
        self.candidates, self._scope, self._grounded = candidates, scope, wanted
        self._labels, self._scope_tables = None if fresh else self._labels, scope_tables
        return candidates

    def _refitted(
        self, step: Step, candidates: Candidates, groups: Sequence[Group], edited: Sequence[set[str]]
    ) -> list[Group]:
        network, slots, rules = candidates.grounding.network, candidates.grounding.slots, set().union(*edited)
        # Only the atoms that an edited rule touches have any say in its weights.
        touched = np.zeros(network.atom_count, bool)
        touched[network.select(factors_of(network, slots, rules)).literals >> 1] = True
        near = with_network(candidates, network.select(~network.factors_within(~touched)), slots)
        # Telling names from words costs a pass over all pages, and only a template can learn a word.
        templates = any(step.program.rule(rule).template_variables for rule in rules)
        shareable = self.privacy.allows if templates else lambda _: True
        owners = [page.name for page, _, _ in candidates.atoms]
        fitter = Fitter(step, near.grounding, self.labels(candidates), owners, shareable)
        labels = {LISTED, *(fold.label for fold in self.folds)}
        refitted = []
        for group, own in zip(groups, edited, strict=True):
            kept = {slot: weight for slot, weight in group.weights.values.items() if slot[0] not in own}
            foreign = labels - {LISTED if group.label == UNSEEN else group.label}
            usable = usable_slots(step, step.texts.keys() - own, foreign)
            weights = fitter.fit(
                self.labelled.difference(group.names), usable, base=replace(group.weights, values=kept)
            )
            refitted.append(replace(group, weights=weights))
        return refitted


def factors_of(network: Network, slots: Sequence[Slot], rules: Collection[str]) -> NDArray[np.bool_]:
    return np.array([rule in rules for rule, _ in slots], bool)[network.factor_slot]


def _encoded(table: pa.Table) -> pa.Table:
    """With its texts numbered once, rather than by every database."""
    columns = [column.dictionary_encode() if column.type == pa.string() else column for column in table.columns]
    return pa.table(columns, names=table.column_names)


def _under(step: Step, candidates: Candidates) -> Candidates:
    """With this step's written weights."""
    own = with_network(candidates, candidates.grounding.network, candidates.grounding.slots)
    own.grounding.program = step.program
    return own


def _spliced(candidates: Candidates, kept: Collection[str], parts: Sequence["mln.Grounding"]) -> Candidates:
    """The factors of the `kept` rules, and those of other groundings over the same atoms."""
    network, slots = candidates.grounding.network, candidates.grounding.slots
    staying = np.array([rule in kept for rule, _ in slots], bool)
    networks = [network if staying.all() else network.select(staying[network.factor_slot])]
    numbers, joined = [np.cumsum(staying) - 1], [slot for slot in slots if slot[0] in kept]
    for part in parts:
        # The blocks belong to the atoms, and have come with the first network.
        no_blocks = np.zeros(len(part.network.block_exact), bool)
        networks.append(part.network.select(np.ones(part.network.factor_count, bool), no_blocks))
        numbers.append(np.arange(len(part.slots)) + len(joined))
        joined += part.slots
    beside = Network.concatenate(networks, numbers)
    atoms = network.atom_count
    return with_network(
        candidates, replace(beside, atom_count=atoms, literals=beside.literals % (2 * atoms or 1)), joined
    )
