"""`personfacts learn`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from personfacts.commands.options import Data, Jobs, Model, NoCache, Sources, settings_from
from personfacts.commands.terminal import note, progress_bars


def learn(
    sources: Sources,
    rules: Annotated[Path, Option(metavar="DIR", help="The folder of .mln files, where the weights are written.")],
    data: Data = None,
    jobs: Jobs = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Learn the rules' weights, the seeds and the threshold from labelled pages."""
    from personfacts.inputs.sources import read_sources
    from personfacts.pipeline import analyse_all, readable
    from personfacts.rulebook import load_rulebook
    from personfacts.training.learn import learn as learn_weights
    from personfacts.workers import Workers

    settings = settings_from(no_cache, rules=rules, jobs=jobs, model=model)
    load_rulebook(settings.rules)
    with Workers(settings.jobs) as workers, progress_bars() as progress:
        pages = readable(analyse_all(read_sources(sources, data=data, notify=note), settings, workers, progress))
    for line in learn_weights(pages, settings):
        print(line)
