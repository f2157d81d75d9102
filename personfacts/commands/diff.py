"""`personfacts diff`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from personfacts import locations
from personfacts.commands.inspection import Everything, OneName, opened
from personfacts.commands.options import Data, Jobs, Model, NoCache, Threshold
from personfacts.errors import UserError


def diff(
    before: Annotated[Path, Argument(help="A rule folder, or the --out folder of a run.")],
    after: Annotated[
        Path | None, Argument(help="Another of the same kind. Default: the shipped rules are compared with the first.")
    ] = None,
    on: Annotated[
        str | None, Option(metavar="SOURCE", help="The pages on which to compare rule folders. Default: demo.")
    ] = None,
    name: OneName = None,
    everything: Everything = False,
    data: Data = None,
    threshold: Threshold = None,
    jobs: Jobs = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Show the facts gained and lost between two rule folders or two runs, and the change in F."""
    from personfacts.authoring.changes import between_runs, between_versions
    from personfacts.authoring.comparing import difference_lines
    from personfacts.authoring.display import show
    from personfacts.authoring.material import RunMaterial, is_run
    from personfacts.authoring.session import Session
    from personfacts.rulebook import load_rulebook

    before, after = (before, after) if after else (locations.RULES, before)
    for folder in (before, after):
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Give rule folders or runs, and name the pages with --on.")
    if is_run(before) != is_run(after) or (on and is_run(before)):
        raise UserError("Give two runs, or else rule folders with --on for the pages, which may be those of a run.")
    if is_run(before):
        difference = between_runs(RunMaterial(str(before), data, name), RunMaterial(str(after), data, name))
    else:
        for folder in (after, before):
            load_rulebook(folder)
        material, settings = opened(on or "demo", data, name, no_cache, threshold=threshold, jobs=jobs, model=model)
        session = Session(material)
        old, new = (session.judge(replace(settings, rules=folder)) for folder in (before, after))
        difference = between_versions(old, new, material.measure)
    show(difference_lines(difference, everything))
