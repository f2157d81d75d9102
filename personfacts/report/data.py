"""What the report's script reads: profiles, pages and explained values, as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from personfacts.evaluation.rule_columns import place_of
from personfacts.evaluation.sections import Case, Section
from personfacts.model import CleanPage, Profile, ProfileValue, Reason
from personfacts.report.contents import Contents, NameContents
from personfacts.report.excerpts import allowance, excerpts
from personfacts.rulebook import Rulebook
from personfacts.scoring.attributes import Answer

MOST_CASES = 30_000
_MOST_REASONS = 10
# Of an attribute's values, a profile's pages, and a value's sources.
_MOST_LISTED = 300
_TITLE_LENGTH = 70
# JSON has no infinity, so a hard rule's contribution is written as this.
_CERTAIN = 1e6
_Json = dict[str, Any]


class ReportData:
    """Profiles, pages and tables refer to a fact by its index, and a fact to a rule and its constants likewise."""

    def __init__(self, contents: Contents, sections: Sequence[Section], rulebook: Rulebook) -> None:
        self._contents, self._rulebook = contents, rulebook
        self._given = {(page.name, page.person) for page in contents.inputs}
        self._facts: list[_Json] = []
        self._numbers: dict[object, int] = {}
        self._slots: dict[tuple[str, tuple[str, ...]], int] = {}
        self._cases: list[list[int]] = []
        # Cases go first, so that a fact which is also a case carries its outcome.
        self.case_lists = {
            (section.key, *cell): self._add_cases(cases)
            for section in sections
            for cell, cases in section.cases.items()
            if cases
        }

    def as_json(self) -> str:
        """Safe inside a script element, as it holds no "<"."""
        own_facts = {
            name: [self._number(Case.of(fact)) for fact in own.facts] for name, own in self._contents.names.items()
        }
        spans = defaultdict(set)
        for entry in self._facts:
            if entry["start"] is not None:
                spans[entry["name"], entry["page"]].add((entry["start"], entry["end"]))
        beginning = allowance([len(page.text) for own in self._contents.names.values() for page in own.pages.values()])
        names = []
        for name, own in self._contents.names.items():
            on_page = defaultdict(list)
            for fact, number in zip(own.facts, own_facts[name], strict=True):
                on_page[fact.page].append(number)
            pages = [_page(page, on_page[page.page], spans[name, page.page], beginning) for page in own.pages.values()]
            names.append({"name": name, "pages": pages, "profiles": self._profiles(own, own_facts[name])})
        rules = [
            {
                "name": rule.name,
                "place": place_of(rule),
                "text": rule.statement.code,
                "about": rule.comment.removeprefix(f"{rule.name}: "),
            }
            for rule in self._rulebook.program.rules
        ]
        whole = {"names": names, "facts": self._facts, "cases": self._cases, "slots": list(self._slots), "rules": rules}
        text = json.dumps({**whole, "certain": _CERTAIN}, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return text.replace("<", "\\u003c")

    def _add_cases(self, cases: Sequence[Case]) -> int:
        fitting = (case for case in cases if len(self._facts) < MOST_CASES or _identity(case) in self._numbers)
        self._cases.append([self._number(case) for case in fitting])
        return len(self._cases) - 1

    def _number(self, case: Case) -> int:
        identity, fact = _identity(case), case.fact
        if identity not in self._numbers:
            self._numbers[identity] = len(self._facts)
            start, end = (fact.start, fact.end) if fact else case.span or (None, None)
            self._facts.append(
                {
                    **case.answer._asdict(),
                    "probability": fact.probability if fact else None,
                    "kind": fact.kind if fact else "",
                    "start": start,
                    "end": end,
                    "outcome": case.outcome,
                    "note": case.note,
                    **self._reasons(fact.reasons if fact else (), fact.rules if fact else ()),
                }
            )
        return self._numbers[identity]

    def _reasons(self, reasons: Sequence[Reason], rules: Sequence[str] = ()) -> _Json:
        """The largest contributions and the sum of the others; with none known, just the names in `rules`."""
        ranked = sorted(reasons, key=lambda reason: -abs(reason.weight))
        # A rule with no constants is hand-written, and its author wants to see it however little it adds.
        others = [reason for reason in ranked[_MOST_REASONS:] if reason.evidence]
        shown = [*ranked[:_MOST_REASONS], *(reason for reason in ranked[_MOST_REASONS:] if not reason.evidence)]
        largest = sorted(shown, key=lambda reason: -reason.weight)
        listed: list[tuple[int, float | None]] = [
            (self._slot(reason.rule, tuple(reason.evidence)), _finite(reason.weight)) for reason in largest
        ]
        return {
            "reasons": listed or [(self._slot(rule, ()), None) for rule in rules],
            "others": len(others),
            "rest": round(sum(_finite(reason.weight) for reason in others), 2),
        }

    def _slot(self, rule: str, evidence: tuple[str, ...]) -> int:
        return self._slots.setdefault((rule, evidence), len(self._slots))

    def _profiles(self, own: NameContents, numbers: Sequence[int]) -> list[_Json]:
        """The people on most pages come first."""
        sources: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for fact, number in zip(own.facts, numbers, strict=True):
            for spelling in {fact.value, fact.normalized}:
                sources[fact.attribute, spelling].append(number)
        order = {attribute: place for place, attribute in enumerate(self._rulebook.attributes)}

        def value_of(attribute: str, value: ProfileValue) -> _Json:
            pages = set(value.pages)
            spelled = {number for text in (value.value, *value.variants) for number in sources[attribute, text]}
            facts = sorted((n for n in spelled if self._facts[n]["page"] in pages), key=self._likeliest_first)
            # A fact drawn from a whole profile has no page and may be a namesake's, so the value's rules stand in.
            return {
                **vars(value),
                "pages": len(pages),
                "facts": facts[:_MOST_LISTED],
                **self._reasons((), value.rules),
            }

        def profile_of(profile: Profile) -> _Json:
            attributes = sorted(profile.attributes.items(), key=lambda item: order.get(item[0], len(order)))
            merges = own.merges.get(profile.person, ())
            return {
                "person": profile.person,
                "given": (profile.name, profile.person) in self._given,
                "link": profile.link,
                "associates": profile.associates[:8],
                "pages": profile.pages[:_MOST_LISTED],
                "pageCount": len(profile.pages),
                "attributes": [
                    {"attribute": a, "count": len(values), "values": [value_of(a, v) for v in values[:_MOST_LISTED]]}
                    for a, values in attributes
                    if values
                ],
                "merges": [
                    {"page": m.page, "other": m.other, "probability": m.probability, **self._reasons(m.rules)}
                    for m in merges
                ],
            }

        ranked = sorted(own.profiles, key=lambda p: (-len(p.pages), -sum(map(len, p.attributes.values())), p.person))
        return [profile_of(profile) for profile in ranked]

    def _likeliest_first(self, number: int) -> tuple[float, int]:
        return -self._facts[number]["probability"], number


def _identity(case: Case) -> tuple[Answer, object, str]:
    """Held-out weights and stored ones give one value two probabilities, and these are two cases."""
    return case.answer, case.fact and (case.fact.probability, case.fact.kind), case.note


def _finite(weight: float) -> float:
    return round(max(-_CERTAIN, min(weight, _CERTAIN)), 2)


def _page(page: CleanPage, facts: list[int], spans: Iterable[tuple[int, int]], beginning: int) -> _Json:
    title = page.text[: 2 * _TITLE_LENGTH].strip().partition("\n")[0]
    return {
        "id": page.page,
        "url": page.url,
        "title": title if len(title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH].rstrip()}…",
        "length": len(page.text),
        "parts": [{"start": start, "text": text} for start, text in excerpts(page.text, spans, beginning)],
        "facts": facts,
    }
