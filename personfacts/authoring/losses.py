"""The stage of the pipeline at which a value was lost. It asks the database nothing, so it serves in bulk."""

import re
from collections import defaultdict
from collections.abc import Iterable
from math import inf, log
from typing import NamedTuple

from personfacts.analysis import Analysed, page_constant
from personfacts.evaluation.judging import HeldOut
from personfacts.scoring.attributes import Answer, comparison_key, weps_spelling

NOT_READ = "page not read"
NOT_IN_TEXT = "not in the text"
NO_NAME = "name not found"
NOT_PARSED = "not parsed"
NO_CANDIDATE = "no candidate"
NO_RULE = "no rule fires"
BEATEN = "beaten by a rival"
UNDER = "under the threshold"
NOT_COUNTED = "not counted"

STAGES = {
    NOT_READ: "The page was skipped.",
    NOT_IN_TEXT: "The page's cleaned text does not have the value as it is spelled.",
    NO_NAME: "The person's name was not found on the page, so nothing on it was considered.",
    NOT_PARSED: "The value stands too far from the person's name to be read.",
    NO_CANDIDATE: "No mention has exactly these words, or no Offer rule proposes it for the attribute.",
    NO_RULE: "It is a candidate, but no hand-written rule argues for it and the templates are not enough.",
    BEATEN: "It would have been reported but for a competing candidate.",
    UNDER: "A hand-written rule argues for it, but its probability stays under the threshold.",
    NOT_COUNTED: "It is reported, but in a form that this corpus's measure does not count.",
}
Span = tuple[int, int]


class Loss(NamedTuple):
    """`span` is where the page's text has the value. A candidate also has a `probability` and an `atom`."""

    answer: Answer
    stage: str
    detail: str = ""
    probability: float | None = None
    span: Span | None = None
    atom: int | None = None


def losses(held_out: HeldOut, missed: Iterable[Answer]) -> list[Loss]:
    """One for each missed value, in order."""
    return list(map(Tracer(held_out).trace, missed))


def places_of(value: str, text: str, flags: int = 0) -> list[Span]:
    """Where the text has the value, but for what the scorer ignores. WePS writes "?" for letters outside ASCII."""
    words = [re.escape(word).replace(r"\?", r"[?\x80-\U0010ffff]") for word in comparison_key(value).split()]
    pattern = r",?\s+(?:[Tt]he\s+)?".join(words)
    found = re.finditer(rf"{pattern}(?!\w)", text, flags) if words else ()
    # A look-behind in the pattern would keep the search from skipping ahead to its first letters.
    return [match.span() for match in found if not (match.start() and text[match.start() - 1].isalnum())]


class Tracer:
    def __init__(self, held_out: HeldOut) -> None:
        self._held_out = held_out
        self._pages = {(analysed.page.name, analysed.page.id): analysed for analysed in held_out.pages}
        self._atoms: defaultdict[tuple[str, str], defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for atom, (page, attribute, _) in enumerate(held_out.candidates.atoms):
            self._atoms[page.name, page.id][attribute].append(atom)

    def atom_of(self, answer: Answer) -> int | None:
        """The likeliest candidate that would count as this value."""
        key, atoms = comparison_key(answer.value), self._held_out.candidates.atoms
        same = [
            atom
            for atom in self._atoms[answer.name, answer.page][answer.attribute]
            if key == comparison_key(value := atoms[atom][2])
            or ("?" in key and key == comparison_key(weps_spelling(value)))
        ]
        return max(same, key=self._held_out.probabilities.__getitem__, default=None)

    def span_of(self, atom: int) -> Span | None:
        page, attribute, value = self._held_out.candidates.atoms[atom]
        found = self._held_out.candidates.spans.get((page_constant(page), attribute, value))
        # An address that is only a link's target has no place in the text.
        return found[:2] if found and found[0] >= 0 else None

    def trace(self, answer: Answer) -> Loss:
        analysed = self._pages.get((answer.name, answer.page))
        if analysed is None:
            return Loss(answer, NOT_READ)
        if (atom := self.atom_of(answer)) is not None:
            probability = float(self._held_out.probabilities[atom])
            return Loss(answer, *self._in_inference(atom), probability, self.span_of(atom), atom)
        return self._before_inference(answer, analysed)

    def _before_inference(self, answer: Answer, analysed: Analysed) -> Loss:
        spans = places_of(answer.value, analysed.text)
        if not spans:
            for start, end in places_of(answer.value, analysed.text, re.IGNORECASE)[:1]:
                return Loss(answer, NOT_IN_TEXT, f'the page has "{analysed.text[start:end]}"', span=(start, end))
            return Loss(answer, NOT_IN_TEXT)
        own = self._atoms[answer.name, answer.page]
        if not any(own.values()) and "Target" not in analysed.tables:
            return Loss(answer, NO_NAME, span=spans[0])
        read = [span for span in spans if any(start <= span[0] < end for start, end, _ in analysed.passages)]
        if not read:
            return Loss(answer, NOT_PARSED, span=spans[0])
        for atom in filter(self._held_out.reported.__getitem__, own[answer.attribute]):
            start, end = self.span_of(atom) or (0, 0)
            for span in (span for span in read if span[0] < end and start < span[1]):
                instead = f'"{self._held_out.candidates.atoms[atom][2]}" is reported instead'
                return Loss(answer, NO_CANDIDATE, instead, span=span)
        return Loss(answer, NO_CANDIDATE, span=read[0])

    def _in_inference(self, atom: int) -> tuple[str, str]:
        held_out, ledger = self._held_out, self._held_out.ledger
        if held_out.reported[atom]:
            return NOT_COUNTED, ""
        threshold, shares = float(held_out.thresholds[atom]), ledger.shares(atom)
        needed = log(threshold / (1 - threshold)) if threshold < 1 else inf
        rivals = ledger.rivals(atom)
        unopposed = sum(share.value for share in shares) + sum(rival.cost for rival in rivals)
        if rivals and unopposed >= needed:
            rival = max(rivals, key=lambda rival: rival.cost)
            return BEATEN, f'{rival.attribute} "{rival.value}" has {rival.probability:.2f}, by {rival.rule}'
        detail = f"probability {held_out.probabilities[atom]:.2f}, threshold {threshold:.2f}"
        argued = any(share.value > 0 and not share.constants and not share.others for share in shares)
        return UNDER if argued else NO_RULE, detail
