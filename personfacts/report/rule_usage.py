"""The table of rules for a run without gold: each rule's weight, and the facts it argued for."""

from collections import defaultdict

from personfacts.evaluation.rule_columns import place_of, weight_cells
from personfacts.evaluation.sections import Case, Cell, Section
from personfacts.report.contents import Contents
from personfacts.rulebook import Rulebook

_CASES_PER_COUNT = 500


def usage_section(contents: Contents, rulebook: Rulebook) -> Section:
    argued = defaultdict(list)
    for fact in sorted((f for own in contents.names.values() for f in own.facts), key=lambda f: -f.probability):
        for name in fact.rules:
            argued[name].append(fact)
    rows: list[list[Cell]] = []
    for step in rulebook.steps.values():
        weights = weight_cells(step.program.rules, [step.weights])
        # Rules about people argue for merges and profiles' values, which are not facts.
        count = {rule: None if step.name == "people" else len(argued[rule]) for rule in weights}
        rows += ([r.name, count[r.name], *weights[r.name], step.name, place_of(r)] for r in step.program.rules)
    rows.sort(key=lambda row: -len(argued[str(row[0])]))
    cases: dict[tuple[Cell, str], list[Case]] = {
        (name, "facts"): [Case.of(fact) for fact in facts[:_CASES_PER_COUNT]] for name, facts in argued.items()
    }
    method = (
        "The facts in this report that each rule argued for. A template shows how many weights it has. On labelled "
        "pages, personfacts evaluate adds precision, coverage and F without the rule."
    )
    return Section("rules", "Rules", method, ("rule", "facts", "weight", "weights", "step", "file"), rows, 2, cases)
