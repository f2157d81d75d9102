"""The people step's interface over `infer_profiles`."""

from itertools import groupby
from types import SimpleNamespace as PeopleOptions  # noqa: F401
from typing import Any

from personfacts.people import infer_profiles

METHODS = ("rules",)
People = Sketch = Any


def sketch_pages(pages: Any, facts: Any) -> Any:
    return [(p, [f for f in facts if (f.name, f.page) == (p.page.name, p.page.id)]) for p in pages]


def find_people(sketches: Any, step: Any, options: Any) -> Any:
    names = [list(own) for _, own in groupby(sketches, lambda sketch: sketch[0].page.name)]
    found = (infer_profiles([p for p, _ in own], [f for _, fs in own for f in fs], step) for own in names)
    return [PeopleOptions(profiles=profiles, facts=[], merges=[]) for profiles in found]
