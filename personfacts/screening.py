"""What the user has ruled out or put right: suppressed people, attributes not asked for, and corrected values."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from personfacts.attributes import corrected_fact
from personfacts.model import CleanPage, Fact, InputPage, Merge, Page, Profile, ProfileValue, Skipped
from personfacts.rulebook import load_rulebook
from personfacts.settings import Settings

# Told the name, page, attribute and value of what a correction has taken away.
Withdrawn = Callable[[str, str, str, str], object]


class Screen:
    def __init__(self, settings: Settings, withdrawn: Withdrawn = lambda *_: None) -> None:
        self._withdrawn = withdrawn
        self._suppression, self._corrections = settings.suppression, settings.corrections
        self._attributes = settings.attributes
        self._extracted = load_rulebook(settings.rules).attributes
        self._is_strict = bool(self._suppression) or self._attributes is not None

    def admits(self, item: Page | Skipped) -> bool:
        """Not a page about a suppressed person, nor one whose id or listing would name them."""
        named = (item.id, item.person or "") if isinstance(item, Page) else (item.page, item.reason)
        return not any(map(self.suppresses, (item.name, *named)))

    def suppresses(self, text: str) -> bool:
        return bool(self._suppression and self._suppression.covers(text))

    def redacted(self, page: CleanPage, facts: Sequence[Fact]) -> tuple[CleanPage, list[Fact]]:
        """Comes before profiles are built. Attributes not asked for stay for now, as they tell namesakes apart."""
        return self._suppression.redact(page, facts) if self._suppression else (page, list(facts))

    def limited(self, page: CleanPage, facts: Sequence[Fact]) -> tuple[CleanPage, list[Fact]]:
        """With only some attributes asked for, the text is blank but for their values, as it holds all the others."""
        if self._attributes is None:
            return page, list(facts)
        kept = [fact for fact in facts if fact.attribute in self._attributes]
        characters = list(re.sub(".", " ", page.text[: max((fact.end or 0 for fact in kept), default=0)]))
        for fact in kept:
            if fact.start is not None:
                characters[fact.start : fact.end] = page.text[fact.start : fact.end]
        return replace(page, text="".join(characters)), kept

    def described(self, page: Page, reading: str) -> InputPage:
        told = {} if self._is_strict else {key: vars(page)[key] for key in InputPage.TOLD}
        return InputPage(page.name, page.id, reading, page.format, page.person, **told)

    def allows(self, fact: Fact) -> bool:
        """For the facts of the later steps."""
        return self._allows(fact.name, fact.attribute, fact.value, [fact.page])

    def merge(self, merge: Merge) -> Merge:
        """What two pages share may be any of their values or words."""
        if not self._is_strict:
            return merge
        return replace(merge, rules=tuple(replace(reason, evidence=()) for reason in merge.rules))

    def people(self, records: Iterable[Fact | Profile]) -> Iterator[Fact | Profile]:
        """`records` has each profile after the facts that the last step inferred for it."""
        facts: list[Fact] = []
        for record in records:
            if isinstance(record, Fact):
                facts.append(record)
                continue
            given = self._given(record)
            yield from filter(self.allows, [*(fact for fact in facts if fact.attribute not in given), *given.values()])
            yield self._profile(record, given)
            facts = []

    def _given(self, profile: Profile) -> dict[str, Fact]:
        """Values that the user called right, of attributes that no page states, such as gender."""
        return {
            correction.attribute: corrected_fact(profile.name, correction, "")
            for correction in (self._corrections.facts_of(profile.name) if self._corrections else ())
            if correction.is_right and correction.page in profile.pages and correction.attribute not in self._extracted
        }

    def _profile(self, profile: Profile, given: dict[str, Fact]) -> Profile:
        if not (self._is_strict or self._corrections):
            return profile
        attributes = dict(profile.attributes) | {
            attribute: (ProfileValue(fact.value, 1.0, (fact.page,), kind=fact.kind, rules=fact.rules),)
            for attribute, fact in given.items()
        }
        kept = {
            attribute: tuple(v for v in values if self._allows(profile.name, attribute, v.value, v.pages))
            for attribute, values in attributes.items()
        }
        associates = profile.associates if self._attributes is None else ()
        return replace(
            profile,
            attributes={attribute: values for attribute, values in kept.items() if values},
            associates=tuple(name for name in associates if not self.suppresses(name)),
        )

    def _allows(self, name: str, attribute: str, value: str, pages: Sequence[str]) -> bool:
        pages, corrections = pages or [""], self._corrections
        wrong_on = [
            page for page in pages if corrections and corrections.verdict(name, page, attribute, value) is False
        ]
        for page in wrong_on:
            self._withdrawn(name, page, attribute, value)
        is_asked_for = self._attributes is None or attribute in self._attributes
        return is_asked_for and len(wrong_on) < len(pages) and not self.suppresses(value)
