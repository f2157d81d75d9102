"""The cost of the people step beside that of reading the pages: for the WePS-2 names, and for one crowded name."""

import argparse
import re
import resource
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice

from personfacts.analysis import analyse
from personfacts.corpora import open_corpus
from personfacts.grouping import in_groups, runs_of
from personfacts.people import METHODS, PeopleOptions, Sketch, find_people, sketch_pages
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.steps import facts_of_groups, readable

PAGES_PER_BATCH = 150
CROWDED_NAME = "Mira Tolland"
CROWDED_PAGES = 5000


def renamed(sketch: Sketch, page: str) -> Sketch:
    excerpt = sketch.excerpt
    for old, new in zip(sketch.page.name.split(), CROWDED_NAME.split(), strict=True):
        excerpt = re.sub(old, new, excerpt, flags=re.IGNORECASE)
    return replace(
        sketch,
        page=replace(sketch.page, name=CROWDED_NAME, id=page),
        excerpt=excerpt,
        facts=tuple(replace(fact, name=CROWDED_NAME, page=page) for fact in sketch.facts),
        entries=tuple(renamed(entry, page) for entry in sketch.entries),
    )


def report(label: str, batches: Iterable[Sequence[Sketch]], method: str, sketching: float) -> None:
    step, start = load_rulebook(Settings().rules).steps["people"], time.process_time()
    found = [people for batch in batches for people in find_people(batch, step, PeopleOptions(method))]
    seconds, peak = sketching + time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    count = sum(len(people.profiles) for people in found)
    print(f"{label}: {count:,} people in {seconds:.1f} CPU s; the process has peaked at {peak:,.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--method", choices=METHODS, default=METHODS[0])
    arguments = parser.parse_args()
    settings, corpus = Settings(jobs=1, cache=None), open_corpus("weps2:train", arguments.data)

    reading, sketching, sketches = 0.0, 0.0, list[Sketch]()
    for name in corpus.names:
        pages, start = list(corpus.pages(name)), time.process_time()
        analysed = readable(analyse(pages, settings))
        reading += time.process_time() - start
        facts, start = facts_of_groups([analysed], settings), time.process_time()
        sketches += sketch_pages(analysed, facts)
        sketching += time.process_time() - start
    print(f"Parsing and observing {len(sketches):,} pages: {reading:.1f} CPU s", flush=True)

    names = in_groups(runs_of(sketches, lambda sketch: sketch.page.name, len(sketches)), len, PAGES_PER_BATCH)
    batches = [[sketch for own in batch for sketch in own] for batch in names]
    report(f"{len(corpus.names)} names", batches, arguments.method, sketching)
    crowd = [renamed(sketch, str(page)) for page, sketch in enumerate(islice(cycle(sketches), CROWDED_PAGES))]
    report(f"One name, {CROWDED_PAGES:,} pages", [crowd], arguments.method, sketching * len(crowd) / len(sketches))


if __name__ == "__main__":
    main()
