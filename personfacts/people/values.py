"""One person's facts from many pages as one list of values for each attribute."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

from personfacts.linking.knowledge import Claim
from personfacts.linking.senses import SenseLinker
from personfacts.model import ProfileValue
from personfacts.people.batch import page_order
from personfacts.people.sketch import Sketch
from personfacts.people.variants import full_forms, key_of

Attributes = dict[str, list[ProfileValue]]
# A knowledge base is seldom wrong, but the link to it may be.
OUTSIDE_PROBABILITY = 0.9
_SUREST = 0.9999


class _Source(NamedTuple):
    """One statement of a value. A knowledge base's has no `page`."""

    value: str
    key: str
    probability: float
    page: str = ""
    wording: str = ""
    link: str = ""


def merged_values(
    nodes: Iterable[Sketch], claims: Iterable[Claim], senses: SenseLinker, single: Collection[str]
) -> Attributes:
    """`single` names the attributes of which a person has just one value."""
    sources = defaultdict(list)
    for node in nodes:
        for fact, wording in zip(node.facts, node.wordings, strict=True):
            key = key_of(fact.attribute, fact.normalized)
            sources[fact.attribute].append(_Source(fact.value, key, fact.probability, fact.page, wording))
    for attribute, value, link in claims:
        sources[attribute].append(_Source(value, key_of(attribute, value), OUTSIDE_PROBABILITY, link=link))
    attributes = {}
    for attribute, own in sorted(sources.items()):
        values = ranked(_merged(attribute, own, senses))
        conflict = attribute in single and len(values) > 1
        attributes[attribute] = [replace(value, conflict=True) for value in values] if conflict else values
    return attributes


def ranked(values: Iterable[ProfileValue]) -> list[ProfileValue]:
    return sorted(values, key=lambda value: (-value.probability, -len(value.pages), value.value))


def _merged(attribute: str, sources: Sequence[_Source], senses: SenseLinker) -> Iterable[ProfileValue]:
    support: Counter[tuple[str, str]] = Counter()
    for source in sources:
        support[source.key, source.value] += round(10_000 * source.probability) * bool(source.page)
    spellings: dict[str, str] = {}
    for key, value in sorted(support, key=lambda spelling: (-support[spelling], spelling)):
        spellings.setdefault(key, value)
    leaders = full_forms(attribute, spellings, lambda value: senses.address(attribute, value))
    groups = defaultdict(list)
    for source in sources:
        groups[leaders[source.key]].append(source)
    for leader, group in groups.items():
        stated = [source for source in group if source.page]
        written = sorted({(source.key, source.value) for source in stated or group}, key=lambda s: (-support[s], s))
        shown = next((value for key, value in written if key == leader), written[0][1])
        links = [*(source.link for source in group), *(senses.address(attribute, value) for _, value in written)]
        yield ProfileValue(
            shown,
            _combined(stated) if stated else OUTSIDE_PROBABILITY,
            tuple(sorted({source.page for source in stated}, key=page_order)),
            variants=tuple(sorted({source.value for source in group} - {shown})),
            kind="stated" if stated else "outside",
            link=next(filter(None, links), ""),
        )


def _combined(sources: Sequence[_Source]) -> float:
    """The chance that at least one independent statement is right. A page counts once, and so does a copied passage."""
    independent, pages, wordings = [], set[str](), set[str]()
    for source in sorted(sources, key=lambda source: (-source.probability, page_order(source.page), source.wording)):
        if source.page not in pages and source.wording not in wordings:
            independent.append(source.probability)
        pages.add(source.page)
        wordings.add(source.wording)
    return round(max(min(1 - prod(1 - probability for probability in independent), _SUREST), independent[0]), 4)


def associates_of(nodes: Iterable[Sketch], most: int = 10) -> tuple[str, ...]:
    """The social links: people named near the target, by their closeness summed over the pages."""
    closeness: defaultdict[str, float] = defaultdict(float)
    for node in nodes:
        named: Mapping[str, float] = node.neighbours.get("people", {})
        for name, near in named.items():
            closeness[name] += min(near, 1)
    close = sorted((name for name in closeness if closeness[name] >= 0.5), key=lambda name: (-closeness[name], name))
    return tuple(close[:most])
