"""Scoring per link: the links of a page are given, and each is to be assigned one attribute or none."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from personfacts.model import CleanPage, Fact
from personfacts.scoring.attributes import Answer, AttributeScores


class Link(NamedTuple):
    """`occurrence` counts how often `text` appears earlier in the page. `attribute` is the gold."""

    name: str
    page: str
    text: str
    occurrence: int
    attribute: str | None

    def span(self, page_text: str) -> tuple[int, int] | None:
        """Where the link is in the page's cleaned text, whatever became of its white space."""
        pattern = r"\s*".join(map(re.escape, "".join(self.text.split())))
        match = next(islice(re.finditer(pattern, page_text), self.occurrence, None), None)
        return match.span() if match else None


def score_links(links: Iterable[Link], pages: Iterable[CleanPage], facts: Iterable[Fact]) -> AttributeScores:
    """A link takes the attribute of the most probable fact that overlaps it or has its text as value.

    Facts away from any link, or of an attribute that no link has, are not scored.
    """
    links = list(links)
    attributes = {link.attribute for link in links if link.attribute}
    texts = {(page.name, page.page): page.text for page in pages}
    facts_on = defaultdict(list)
    for fact in facts:
        if fact.attribute in attributes and fact.kind != "outside":
            facts_on[fact.name, fact.page].append(fact)
    matched: list[Answer] = []
    overgenerated: list[Answer] = []
    missed: list[Answer] = []
    for link in links:
        span = link.span(texts.get((link.name, link.page), ""))
        touching = [fact for fact in facts_on[link.name, link.page] if fact.value == link.text or _overlap(fact, span)]
        answer = max(touching, key=lambda fact: (fact.probability, fact.attribute)).attribute if touching else None
        if answer:
            (matched if answer == link.attribute else overgenerated).append(
                Answer(link.name, link.page, answer, link.text)
            )
        if link.attribute not in (None, answer):
            missed.append(Answer(link.name, link.page, str(link.attribute), link.text))
    return AttributeScores.of(matched, overgenerated, missed, {(link.name, a) for link in links for a in attributes})


def _overlap(fact: Fact, span: tuple[int, int] | None) -> bool:
    if span is None or fact.start is None or fact.end is None:
        return False
    return fact.start < span[1] and span[0] < fact.end
