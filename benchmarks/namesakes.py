"""The cost of the people step beside that of reading the pages: for the WePS-2 names, and for one crowded name.

The crowded name has the same pages, repeated and renamed. Reading is timed on every fifth page, without the cache.
"""

import re
import resource
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

import harness

from personfacts.analysis import analyse
from personfacts.corpora import open_corpus
from personfacts.grouping import in_groups, runs_of
from personfacts.model import Page
from personfacts.people import METHODS, PeopleOptions, Sketch, find_people, sketch_pages
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings
from personfacts.steps import facts_of_groups, readable

PAGES_PER_BATCH = 150
CROWDED_NAME = "Mira Tolland"
CROWDED_PAGES = 5000
TIMED_EVERY = 5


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


def reading_seconds(pages: Sequence[Page]) -> float:
    """For one page, on average, once the models are loaded."""
    settings, sample = Settings(jobs=1, cache=None), pages[::TIMED_EVERY]
    analyse(pages[1:TIMED_EVERY], settings)
    start = time.process_time()
    analyse(sample, settings)
    return (time.process_time() - start) / len(sample)


def report(label: str, batches: Sequence[Sequence[Sketch]], method: str, sketching: float, reading: float) -> None:
    """`sketching` and `reading` are seconds for one page."""
    step, start = load_rulebook(Settings().rules).steps["people"], time.process_time()
    found = [people for batch in batches for people in find_people(batch, step, PeopleOptions(method))]
    pages, count = sum(map(len, batches)), sum(len(people.profiles) for people in found)
    seconds = sketching * pages + time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{label}, {pages:,} pages: {count:,} people in {seconds:.1f} CPU s, against {reading * pages:.0f} s to read "
        f"them; the process has peaked at {peak:,.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--method", choices=METHODS, default=METHODS[0])
    arguments = parser.parse_args()
    settings, corpus = Settings(jobs=1), open_corpus("weps2:train", arguments.data)
    reading = reading_seconds(list(corpus.pages()))

    sketching, sketches = 0.0, list[Sketch]()
    for name in corpus.names:
        analysed = readable(analyse(list(corpus.pages(name)), settings))
        facts, start = facts_of_groups([analysed], settings), time.process_time()
        sketches += sketch_pages(analysed, facts)
        sketching += time.process_time() - start
    sketching /= len(sketches)

    names = in_groups(runs_of(sketches, lambda sketch: sketch.page.name, len(sketches)), len, PAGES_PER_BATCH)
    batches = [[sketch for own in batch for sketch in own] for batch in names]
    report(f"{len(corpus.names)} names", batches, arguments.method, sketching, reading)
    crowd = [renamed(sketch, str(page)) for page, sketch in enumerate(islice(cycle(sketches), CROWDED_PAGES))]
    report("One name", [crowd], arguments.method, sketching, reading)


if __name__ == "__main__":
    main()
