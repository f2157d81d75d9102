"""`personfacts extract`."""

from collections import Counter

from personfacts.commands.options import Data, Jobs, Model, Name, NoCache, Out, Rules, Sources, Threshold, settings_from
from personfacts.commands.terminal import note, progress_bars


def extract(
    sources: Sources,
    out: Out,
    name: Name = None,
    rules: Rules = None,
    data: Data = None,
    threshold: Threshold = None,
    jobs: Jobs = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Read pages about a name and write profiles of the people who bear it."""
    from personfacts.corpora import is_corpus, open_corpus
    from personfacts.inputs.sources import read_sources
    from personfacts.model import CleanPage, Fact, Profile, Skipped
    from personfacts.outputs.folder import OutputFolder
    from personfacts.outputs.weps import write_answers
    from personfacts.pipeline import run
    from personfacts.rulebook import load_rulebook

    settings = settings_from(no_cache, rules=rules, threshold=threshold, jobs=jobs, model=model)
    for notice in load_rulebook(settings.rules).notices():
        note(notice)
    pages = read_sources(sources, name, data, notify=note)
    counts: Counter[type] = Counter()
    with OutputFolder(out, notify=note) as folder, progress_bars() as progress:
        for record in run(pages, settings, progress):
            folder.add(record)
            counts[type(record)] += 1
        for source in filter(is_corpus, sources):
            write_answers(folder, open_corpus(source, data))
    print(
        f"{counts[CleanPage]:,} pages read, {counts[Skipped]:,} skipped: "
        f"{counts[Fact]:,} facts in {counts[Profile]:,} profiles, in {out}"
    )
