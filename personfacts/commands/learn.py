"""`personfacts learn`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from personfacts.commands.options import Data, Jobs, Model, NoCache, Sources, settings_from
from personfacts.commands.terminal import note, progress_bars
from personfacts.errors import UserError
from personfacts.settings import Settings

_LEARNERS = {"pl": "pseudo_likelihood", "bp": "bp_likelihood"}


def learn(
    sources: Sources,
    rules: Annotated[Path, Option(metavar="DIR", help="The folder of .mln files, where the weights are written.")],
    data: Data = None,
    method: Annotated[
        Literal["pl", "bp"], Option(help="Maximise pseudo-likelihood, or likelihood by loopy belief propagation.")
    ] = "pl",
    suggest: Annotated[
        bool, Option("--suggest", help="Write no weights, but print new rules mined from the values that are missed.")
    ] = False,
    fresh: Annotated[bool, Option("--fresh", help="Start from nothing, not from the weights in the folder.")] = False,
    jobs: Jobs = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Learn the rules' weights, the seeds and the threshold from labelled pages."""
    from personfacts.corpora import is_corpus, open_corpus
    from personfacts.inputs.sources import read_sources
    from personfacts.training.learn import learn as learn_weights

    settings = settings_from(no_cache, rules=rules, jobs=jobs, model=model)
    if suggest:
        _suggest(sources, data, settings)
        return
    corpora = [open_corpus(source, data) for source in sources if is_corpus(source)]
    clusters = {name: gold for corpus in corpora for name, gold in corpus.clusters().items()}
    with progress_bars() as progress:
        items = read_sources(sources, data=data, notify=note)
        lines = list(learn_weights(items, settings, progress, _LEARNERS[method], fresh, clusters))
    print(*lines, sep="\n")


def _suggest(sources: list[str], data: Path | None, settings: Settings) -> None:
    from personfacts.authoring.material import open_material
    from personfacts.authoring.session import Session
    from personfacts.authoring.suggesting import suggestions

    if len(sources) > 1:
        raise UserError("--suggest takes one source. Put the labelled files in one folder, and give that.")
    with progress_bars() as progress:
        lines = list(suggestions(Session(open_material(sources[0], data, None, note, progress)), settings, progress))
    print(*lines, sep="\n")
