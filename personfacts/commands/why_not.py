"""`personfacts why-not`."""

from typing import Annotated

from typer import Argument

from personfacts.commands.inspection import Attribute, Everything, OneName, PageId, Pages, opened
from personfacts.commands.options import Data, Jobs, Model, NoCache, Rules, Threshold
from personfacts.commands.terminal import note
from personfacts.errors import UserError


def why_not(
    source: Pages,
    value: Annotated[str | None, Argument(help="The value that was missed. Default: all, by the labels.")] = None,
    name: OneName = None,
    page: PageId = None,
    attribute: Attribute = None,
    everything: Everything = False,
    rules: Rules = None,
    data: Data = None,
    threshold: Threshold = None,
    jobs: Jobs = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Find the stage that lost a value, or count all missed values by stage."""
    from personfacts.authoring import tracing
    from personfacts.authoring.case import check_attribute, open_case
    from personfacts.authoring.display import show

    # For all missed values, --name picks among the results: the folds need the other names too.
    reading = name if value is not None else None
    material, settings = opened(
        source, data, reading, no_cache, rules=rules, threshold=threshold, jobs=jobs, model=model
    )
    attribute = check_attribute(attribute, settings)
    if value is not None:
        with open_case(material, settings, value, page) as case:
            show(tracing.why_not(case, tracing.wanted_values(case, material.pages, value, page, attribute), everything))
            for line in case.notes():
                note(line)
        return

    from personfacts.authoring.losses import losses
    from personfacts.authoring.material import is_run, is_same
    from personfacts.authoring.session import Session
    from personfacts.scoring.attributes import Answer

    def is_wanted(answer: Answer) -> bool:
        return (
            is_same(name or answer.name, answer.name)
            and page in (None, answer.page)
            and attribute in (None, answer.attribute)
        )

    if not any(own.labels for own in material.pages):
        raise UserError(f'{source} has no labels, so say what was missed: personfacts why-not {source} "VALUE".')
    version = Session(material, in_folds=not is_run(source)).judge(settings)
    if is_run(source) and any(version.step.weights.learned_from(own) for own in version.scores.by_name):
        note("The run's weights were learned from some of these names, so it misses less than it would on new ones.")
    missed, matched = (list(filter(is_wanted, answers)) for answers in (version.scores.missed, version.scores.matched))
    show(tracing.summary(losses(version.held_out, missed), len(missed) + len(matched), everything))
