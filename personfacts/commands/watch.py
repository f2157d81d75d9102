"""`personfacts watch`."""

from contextlib import suppress

from personfacts.commands.inspection import Everything, OneName, Pages, opened
from personfacts.commands.options import Data, Jobs, Model, NoCache, Rules, Threshold


def watch(
    source: Pages = "demo",
    rules: Rules = None,
    name: OneName = None,
    everything: Everything = False,
    data: Data = None,
    threshold: Threshold = None,
    jobs: Jobs = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Show the facts gained and lost each time a rule file or word list is saved."""
    from personfacts.authoring.display import dim, short_path, show
    from personfacts.authoring.session import Session
    from personfacts.authoring.watching import Watch, saves, stamps_of

    material, settings = opened(source, data, name, no_cache, rules=rules, threshold=threshold, jobs=jobs, model=model)
    seen = stamps_of(settings)
    watching = Watch(Session(material), settings, show)
    show([dim(f"Watching {short_path(settings.rules)}. Ctrl-C stops.")])
    with suppress(KeyboardInterrupt):
        for paths in saves(settings, seen):
            watching.on_save(paths, everything)
