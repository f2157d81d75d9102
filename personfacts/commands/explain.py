"""`personfacts explain`."""

import os
from collections.abc import Iterable
from typing import Annotated

from typer import Argument

from personfacts.commands.inspection import Attribute, Everything, OneName, PageId, opened
from personfacts.commands.options import Data, Model, NoCache, Rules, Threshold, settings_from
from personfacts.commands.terminal import note
from personfacts.errors import UserError
from personfacts.model import Fact


def explain(
    source: Annotated[
        str, Argument(help="The --out folder of a run, or a corpus, file or folder. Alone, a sentence to analyse.")
    ],
    value: Annotated[str | None, Argument(help="The fact's value.")] = None,
    name: OneName = None,
    page: PageId = None,
    attribute: Attribute = None,
    everything: Everything = False,
    rules: Rules = None,
    data: Data = None,
    threshold: Threshold = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Show why a fact has its probability, or the predicates that a sentence yields."""
    from personfacts.authoring.case import check_attribute, open_case
    from personfacts.authoring.display import quoted, show
    from personfacts.authoring.examples import DEFAULT_PERSON
    from personfacts.authoring.explaining import also_reported, explanation, recorded_explanation
    from personfacts.authoring.material import RunMaterial, is_same
    from personfacts.authoring.observing import observations
    from personfacts.rulebook import load_rulebook

    if value is None:
        if len(source.split()) < 2 or os.path.exists(source):
            raise UserError(f'Say which value to explain: personfacts explain {source} "VALUE". Or give a sentence.')
        settings = settings_from(no_cache, rules=rules, threshold=threshold, model=model)
        show(observations(source, name or DEFAULT_PERSON, settings, everything))
        return
    material, settings = opened(source, data, name, no_cache, rules=rules, threshold=threshold, model=model)

    def wanted(facts: Iterable[Fact]) -> list[Fact]:
        return [fact for fact in facts if page in (None, fact.page) and attribute in (None, fact.attribute)]

    recorded, unstated = wanted(material.recorded(value)), wanted(material.unstated(value))
    if unstated and not recorded:
        show(recorded_explanation(load_rulebook(settings.rules), unstated[0]))
        show(also_reported("Also in profiles", unstated[1:]))
        return
    attribute = attribute if recorded else check_attribute(attribute, settings)
    with open_case(material, settings, value, page) as case:
        recorded = [fact for fact in recorded if fact.name in case.group.names]
        if atoms := case.atoms_with(value, page, attribute):
            show(explanation(case, atoms, recorded, everything))
        elif recorded:
            show(recorded_explanation(case.rulebook, recorded[0]))
        explained = {(fact.name, fact.attribute) for fact in recorded}
        show(also_reported("Also in profiles", (f for f in unstated if (f.name, f.attribute) not in explained)))
        reported = wanted(material.facts if isinstance(material, RunMaterial) else case.held_out.bare_facts)
        longer = (f for f in reported if value.casefold() in f.value.casefold() and not is_same(value, f.value))
        if not recorded:
            show(also_reported("Reported facts that contain it", longer))
        if not (atoms or recorded):
            raise UserError(f"{quoted(value)} is not a candidate. `why-not`, given the same arguments, says why.")
        for line in case.notes():
            note(line)
