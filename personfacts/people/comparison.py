"""The evidence about pairs of pages, and its ground network under the `SamePerson` rules."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log1p
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa

import mln
from mln.syntax.program import Rule
from mln.syntax.tree import Constant, atoms_in
from nlp.names import SUFFIXES, PersonName, fold
from personfacts.people.batch import Batch, Numbers
from personfacts.people.similarity import best_match, measures_of, year_of
from personfacts.people.sketch import FULL_NAME, Sketch, name_words
from personfacts.people.views import Floats, View
from personfacts.people.vocabulary import commonness
from personfacts.rulebook import Step

QUERY = "SamePerson"
_DIGITS = 3
_LEAST_AGREEMENT = 0.7
_COMPARED_VALUES = 3
_YEAR = re.compile(r"(?<![\w-])(?:1[4-9]|20)\d\d(?!\w)")
_YEAR_REACH = 400
_LIFETIME = 100


@dataclass(frozen=True)
class Comparison:
    """Atom `i` of the grounding is the pair `first[i]`, `second[i]`."""

    first: Numbers
    second: Numbers
    grounding: "mln.Grounding"


@dataclass
class Comparer:
    """`entities` maps a node to the person that a knowledge base has for it. `vectors` are embeddings, by node."""

    batch: Batch
    views: Mapping[str, View]
    step: Step
    entities: Mapping[int, str] = field(default_factory=dict)
    vectors: Floats | None = None

    def compare(self, first: Numbers, second: Numbers) -> Comparison:
        evidence = {**self._page_tables, **self._pair_tables(first, second)}
        with mln.Database(self.step.program, evidence) as database:
            grounding = database.ground([QUERY], [rule.name for rule in rules_about(self.step, QUERY)])
        atoms = grounding.atoms[QUERY]
        first, second = (atoms.column(index).to_numpy().astype(np.int64) for index in (0, 1))
        return Comparison(first, second, grounding)

    def evidence_of(self, rule: Rule, first: Numbers, second: Numbers) -> list[tuple[str, ...]]:
        """For each pair, the terms or values that the rule found on both pages."""
        for atom in atoms_in(rule.formula):
            constants = [str(part.value) for part in atom.parts if isinstance(part, Constant)]
            if atom.predicate == "Alike" and constants and constants[0] in self.views:
                return self.views[constants[0]].shared(first, second)
            if atom.predicate == "PageGives" and constants:
                said = self._values.get(constants[0], {})
                pairs = zip(first.tolist(), second.tolist(), strict=True)
                return [tuple(value for value in said.get(p, ()) if value in said.get(q, ())) for p, q in pairs]
        return [()] * len(first)

    @cached_property
    def _values(self) -> dict[str, dict[int, tuple[str, ...]]]:
        """By attribute and node, its likeliest values, without the name that all these pages share."""
        values: defaultdict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)
        own_words = {name: name_words(name) for name in self.batch.names}
        for node, sketch in enumerate(self.batch.nodes):
            for fact in sorted(sketch.facts, key=lambda fact: (-fact.probability, fact.normalized)):
                value = " ".join(word for word in fact.normalized.split() if word not in own_words[fact.name])
                known = values[fact.attribute].get(node, ())
                if value and value not in known and len(known) < _COMPARED_VALUES:
                    values[fact.attribute][node] = (*known, value)
        return values

    @cached_property
    def _page_tables(self) -> dict[str, list[tuple[Any, ...]]]:
        tables: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
        counts = zip(self.batch.names, self.batch.page_counts.tolist(), strict=True)
        common = {name: round(commonness(name, pages), _DIGITS) for name, pages in counts}
        for node, sketch in enumerate(self.batch.nodes):
            tables["About"].append((node, sketch.about))
            tables["Trait"] += [(node, "common-name", common[sketch.page.name])]
            tables["Trait"] += [(node, trait, round(size, _DIGITS)) for trait, size in _traits(sketch) if size]
            tables["NameAdds"] += [(node, *addition) for addition in _additions(sketch)]
            for fact in sketch.facts:
                tables["PageGives"].append((node, fact.attribute, fact.normalized, fact.probability))
                if fact.attribute == "dateofbirth" and (year := year_of(fact.normalized)):
                    tables["BirthYear"].append((node, year))
        tables["LinkedTo"] = list(self.entities.items())
        return {name: rows for name, rows in tables.items() if rows}

    @cached_property
    def _eras(self) -> Floats:
        return np.array([_era(sketch.excerpt) for sketch in self.batch.nodes])

    def _pair_tables(self, first: Numbers, second: Numbers) -> dict[str, pa.Table]:
        # The root spreads out the small cosines, where most pairs lie.
        alike = {name: np.sqrt(view.cosines(first, second)) for name, view in self.views.items()}
        if self.vectors is not None:
            cosines = [self.vectors[p] @ self.vectors[q] for p, q in zip(first, second, strict=True)]
            alike["meaning"] = np.clip(cosines, 10**-_DIGITS, 1)
        years = np.nan_to_num(np.minimum(np.abs(self._eras[first] - self._eras[second]) / _LIFETIME, 1))
        agreements = dict(self._agreements(first, second))
        return {
            "Pair": pa.table([first, second], names=["first", "second"]),
            "Alike": _graded(first, second, alike),
            "Agrees": _graded(first, second, agreements),
            "Unlike": _graded(first, second, {"years": years}),
        }

    def _agreements(self, first: Numbers, second: Numbers) -> Iterator[tuple[str, Floats]]:
        for attribute, measure in measures_of(self.step).items():
            said = self._values.get(attribute, {})
            # Many pages say the same, so each two sets of values are compared once.
            distinct = list(dict.fromkeys(said.values()))
            numbers = {values: number for number, values in enumerate(distinct)}
            number = np.full(len(self.batch.nodes), -1)
            number[list(said)] = [numbers[values] for values in said.values()]
            both = np.flatnonzero((number[first] >= 0) & (number[second] >= 0))
            keys, inverse = np.unique(number[first[both]] * len(distinct) + number[second[both]], return_inverse=True)
            found = [best_match(measure, *(distinct[i] for i in divmod(key, len(distinct)))) for key in keys.tolist()]
            agreement = np.zeros(len(first))
            agreement[both] = np.array(found)[inverse]
            yield attribute, np.where(agreement >= _LEAST_AGREEMENT, agreement, 0)


def rules_about(step: Step, predicate: str) -> list[Rule]:
    return [rule for rule in step.program.rules if any(atom.predicate == predicate for atom in atoms_in(rule.formula))]


def rules_reading(step: Step, terms: Collection[str]) -> set[str]:
    """The `SamePerson` rules that name one of these predicates or constants."""
    return {
        rule.name
        for rule in rules_about(step, QUERY)
        for atom in atoms_in(rule.formula)
        if atom.predicate in terms or any(isinstance(part, Constant) and part.value in terms for part in atom.parts)
    }


def _graded(first: Numbers, second: Numbers, grades: Mapping[str, Floats]) -> pa.Table:
    """A row for each pair and label whose grade is not 0."""
    table = np.array(list(grades.values())).reshape(len(grades), len(first)).round(_DIGITS)
    label, pair = np.nonzero(table)
    labels = pa.DictionaryArray.from_arrays(label.astype(np.int32), pa.array(list(grades), pa.string()))
    return pa.table([first[pair], second[pair], labels, table[label, pair]], names=["p", "q", "label", "grade"])


def _traits(sketch: Sketch) -> Sequence[tuple[str, float]]:
    surname = PersonName.parse(sketch.page.name).surname_pattern
    kin = {folded for name in sketch.neighbours.get("people", ()) if surname.search(folded := fold(name))}
    return ("surname-bearers", log1p(len(kin))), ("mentions", log1p(sketch.excerpt.count(FULL_NAME)) / 2)


def _additions(sketch: Sketch) -> list[tuple[str, str, float]]:
    """Each middle initial and middle name, with the share of the full mentions that have it."""
    shares: defaultdict[tuple[str, str], float] = defaultdict(float)
    total = sum(sketch.additions.values())
    for addition, count in sketch.additions.items():
        if addition and (word := addition.split()[0]) not in SUFFIXES:
            shares["initial", word[0]] += count / total
            if len(word) > 2:
                shares["name", word] += count / total
    return [(*addition, round(share, _DIGITS)) for addition, share in shares.items()]


def _era(excerpt: str) -> float:
    """The middle one of the years written near the name."""
    before, *pieces = excerpt.split(FULL_NAME)
    near = [before[-_YEAR_REACH // 2 :], *(piece[:_YEAR_REACH] for piece in pieces)]
    years = _YEAR.findall(" ".join(near))
    return median(map(int, years)) if years else np.nan
