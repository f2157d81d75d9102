"""The second inference step: from a name's pages and facts to the people who bear it."""

from collections.abc import Sequence

from personfacts.people.merges import explain_merge
from personfacts.people.options import METHODS, People, PeopleOptions
from personfacts.people.sketch import Sketch, sketch_pages
from personfacts.rulebook import Step

__all__ = ["METHODS", "People", "PeopleOptions", "Sketch", "explain_merge", "find_people", "sketch_pages"]


def find_people(sketches: Sequence[Sketch], step: Step, options: PeopleOptions | None = None) -> list[People]:
    """The people of each name, in the order of the names. Give all the pages of each name, and any number of names."""
    # SciPy is loaded only by the processes that run this step.
    from personfacts.people.step import run_step

    return run_step(sketches, step, options or PeopleOptions())
