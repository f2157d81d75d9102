"""Proposes spans that could be values. They overlap freely: inference chooses among them."""

import re

from nlp.evidence.document import Document, Sentence
from nlp.words import FUNCTION_WORDS

PLACES = frozenset({"CITY", "REGION", "COUNTRY"})
BODIES = frozenset({"SCHOOL", "DEPT", "ORG", "AWARD"})
PROPER = PLACES | BODIES | {"PROPER", "ACRONYM", "MAJOR", "NATION", "GIVEN"}
_CONNECTORS = frozenset({"of", "for", "and", "the", "on", "at", "in", "to", "de", "des", "du", "la", ",", "/", "&"})
# A sentence's phrases as letters: a body, an award, a proper name, or a word that joins them.
_LETTERS = {
    **dict.fromkeys(BODIES, "B"),
    "AWARD": "A",
    "of": "o",
    "for": "f",
    "on": "f",
    "de": "o",
    "the": "t",
    "and": "a",
}
_WHOLE_NAME = re.compile("(?:[PB][oa]t?)?A+(?:ot?[PBA])?|(?:P[ofa]t?)?B+(?:[of]t?(?:P+(?:aP(?![of]))?|B(?![of])))*")
_MOST_PARTS = 5
_ENTITIES = {"ORG": "ner-org", "GPE": "ner-place", "LOC": "ner-place", "PERSON": "ner-person", "NORP": "ner-group"}
_SILENT_LISTS = frozenset(
    {"male-name", "female-name", "month", "name-suffix", "occupation-modifier", "kin", "distant-kin"}
)
_HEAD_LISTS = frozenset({"organization", "department", "school", "award"})


def find_candidates(document: Document, sentence: Sentence) -> None:
    _proper_names(document, sentence)
    _whole_names(document, sentence)
    _listed_terms(document, sentence)
    _quoted_names(document, sentence)
    for first, end, label in sentence.parse.entities:
        first += sentence.lowered[first] == "the"
        end -= sentence.words[end - 1] in ("'s", "’s") or sentence.words[end - 1] in FUNCTION_WORDS
        if label in _ENTITIES and first < end and not _holds_target(sentence, first, end):
            document.mention(sentence, first, end, _ENTITIES[label])
    _descriptions(document, sentence)
    _marked_spans(document, sentence)


def _holds_target(sentence: Sentence, first: int, end: int) -> bool:
    return any(person.who == "target" and first < person.end and person.first < end for person in sentence.people)


def _proper_names(document: Document, sentence: Sentence) -> None:
    """Each proper name, and each chain of them that reads as one body or one place."""
    phrases = sentence.phrases
    for number, phrase in enumerate(phrases):
        headed = phrase.kind.islower() and _HEAD_LISTS & sentence.listed(phrase.first, phrase.end)
        capitalised = phrase.kind in PROPER and (
            sentence.capitalised[phrase.end - 1] or sentence.capitalised[phrase.first]
        )
        if not (capitalised or headed or phrase.kind in ("JOB", "PERSON")):
            continue
        if capitalised:
            document.mention(sentence, phrase.first, phrase.end, "proper")
            _parts(document, sentence, phrase.first, phrase.end)
            if phrase.kind == "AWARD":
                _award_forms(document, sentence, number)
            if phrase.end < len(sentence.words) and _HEAD_LISTS & sentence.listed(phrase.end, phrase.end + 1):
                document.mention(sentence, phrase.first, phrase.end + 1, "proper-headed")
        kinds, connectors = [phrase.kind], []
        while len(kinds) < _MOST_PARTS and (step := _next_part(sentence, number)):
            connectors.append("to" if phrases[step - 1].kind == "to" else phrases[number + 1].kind)
            number = step
            kinds.append(phrases[number].kind)
            if shape := _chain_shape(kinds, connectors, bool(headed)):
                document.mention(sentence, phrase.first, phrases[number].end, shape)


def _whole_names(document: Document, sentence: Sentence) -> None:
    """The one most natural reading of each body's name: "Navy and Marine Corps Medal", "Board of Trade"."""
    phrases = sentence.phrases
    kinds = [
        phrase.kind if sentence.capitalised[phrase.end - 1] or phrase.kind not in PROPER else "" for phrase in phrases
    ]
    row = "".join(_LETTERS.get(kind) or ("P" if kind in PROPER else " ") for kind in kinds)
    for found in _WHOLE_NAME.finditer(row):
        document.mention(sentence, phrases[found.start()].first, phrases[found.end() - 1].end, "whole-body")


def _next_part(sentence: Sentence, number: int) -> int | None:
    phrases = sentence.phrases
    if [phrase.kind for phrase in phrases[number + 1 : number + 4]] == ["(", "ACRONYM", ")"]:
        number += 3
    for following in range(number + 1, min(number + 4, len(phrases))):
        phrase = phrases[following]
        if phrase.kind in PROPER or phrase.kind == "JOB":
            return following if sentence.capitalised[phrase.first] or phrase.kind == "MAJOR" else None
        if phrase.kind not in _CONNECTORS:
            break
    return None


def _chain_shape(kinds: list[str], connectors: list[str], headed: bool) -> str:
    if kinds[0] == "JOB":
        return "job-chain" if connectors[0] in ("of", "for", "to") and len(kinds) <= 3 and "," not in connectors else ""
    if kinds[0] == "PERSON":
        return "body-chain" if kinds[-1] in BODIES and len(kinds) == 2 and connectors[0] != "," else ""
    if all(connector in (",", "in") for connector in connectors) and (
        kinds[0] not in BODIES and "SCHOOL" not in kinds and not PLACES.isdisjoint(kinds) and "JOB" not in kinds
    ):
        return "place-chain"
    if headed or not BODIES.isdisjoint(kinds):
        return "body-chain" if connectors.count(",") <= 2 else ""
    return "proper-chain" if len(kinds) <= 2 + (connectors[-1] == "and") and "," not in connectors else ""


def _award_forms(document: Document, sentence: Sentence, number: int) -> None:
    """An award with its year before it, or with its category after it."""
    phrases = sentence.phrases
    first = phrases[number].first
    if number and phrases[number - 1].kind == "YEAR":
        document.mention(sentence, first - 1, phrases[number].end, "dated-award")
    following = [phrase.kind for phrase in phrases[number + 1 : number + 6]]
    if following[:1] == ["("] and ")" in following and "YEAR" not in following:
        document.mention(sentence, first, phrases[number + 1 + following.index(")")].end, "award-category")
    elif following[:1] in (["for"], ["in"]) and following[1:2] == ["MAJOR"]:
        document.mention(sentence, first, phrases[number + 2].end, "award-category")


def _parts(document: Document, sentence: Sentence, first: int, end: int) -> None:
    """Names run together, as in "UCLA Computer Science Department" or "Acme's Research Office"."""
    for cut in range(first + 1, end):
        before = sentence.listed(first, cut) | sentence.listed(cut - 1, cut)
        if sentence.words[cut] in ("'s", "’s", "&") and cut + 1 < end:
            document.mention(sentence, first, cut, "proper-part")
            document.mention(sentence, cut + 1, end, "proper-part")
        elif (
            sentence.capitalised[cut]
            and sentence.lowered[cut - 1] not in FUNCTION_WORDS
            and (
                before & _HEAD_LISTS
                or "institution" in before
                or (cut == first + 1 and sentence.words[first].isupper())
            )
        ):
            document.mention(sentence, first, cut, "proper-part")
            if end - cut > 1:
                document.mention(sentence, cut, end, "proper-part")


def _listed_terms(document: Document, sentence: Sentence) -> None:
    for (first, end), lists in sentence.matches.items():
        if sentence.phrases[sentence.phrase_at[first]].kind in ("TARGET", "URL", "EMAIL"):
            continue
        if any(name not in _SILENT_LISTS and "/" not in name for name in lists):
            document.mention(sentence, first, end, "listed")
        if "occupation" in lists or (lists & _HEAD_LISTS and not sentence.capitalised[first]):
            _with_modifiers(document, sentence, first, end, "job" if "occupation" in lists else "common-body")
        if "occupation" in lists:
            _job_forms(document, sentence, first, end)
        if "degree" in lists and sentence.word(end).lower() in ("degree", "degrees"):
            document.mention(sentence, first, end + 1, "degree-phrase")
        if "degree" in lists or sentence.lowered[first] in ("majoring", "majored"):
            _field_after(document, sentence, end)
    for index, word in enumerate(sentence.words):
        if word[-1] in "sS" and len(word) > 5 and _is_occupation(document, word[:-1]):
            _with_modifiers(document, sentence, index, index + 1, "job-plural")


def _job_forms(document: Document, sentence: Sentence, first: int, end: int) -> None:
    """The name before an office ("Federal Health" Minister), and offices like "Writer-in-Residence"."""
    start = first
    while (
        start
        and first - start < 3
        and sentence.capitalised[start - 1]
        and not sentence.listed(start - 1, start) & {"occupation", "name-suffix"}
        and not _holds_target(sentence, start - 1, start)
    ):
        start -= 1
        document.mention(sentence, start, first, "job-prefix")
    tail = [word for word in sentence.lowered[end : end + 4] if word != "-"]
    if tail[:1] in (["in"], ["at"]) and tail[1:2] in (["chief"], ["residence"], ["large"]):
        document.mention(sentence, first, sentence.lowered.index(tail[1], end) + 1, "job")


def _is_occupation(document: Document, word: str) -> bool:
    return any(name == "occupation" for _, _, name in document.lexicon.match((word,)))


def _with_modifiers(document: Document, sentence: Sentence, first: int, end: int, shape: str) -> None:
    """The noun alone, then with each further word before it: "novelist", "comic novelist"."""
    tags = sentence.parse.tags
    for _ in range(4):
        if not (
            sentence.word(first - 1) == "-" and sentence.touches_next(first - 1) and sentence.touches_next(first - 2)
        ):
            document.mention(sentence, first, end, shape)
            first -= 1
        else:
            if "occupation" in sentence.lists[first - 2]:
                document.mention(sentence, first, end, shape)
            first -= 2
        if first < 0 or not sentence.words[first][0].isalpha() or sentence.lowered[first] in FUNCTION_WORDS:
            return
        if sentence.phrases[sentence.phrase_at[first]].kind in ("TARGET", "PERSON"):
            return
        if tags and tags[first] in ("VBD", "VBZ", "VB", "VBP", "IN", "RB"):
            return


def _field_after(document: Document, sentence: Sentence, index: int) -> None:
    """What follows "a degree in", listed as a field of study or not."""
    index += sentence.word(index).lower() == "degree"
    if sentence.word(index) == "in":
        for end in range(index + 2, min(index + 5, len(sentence.words) + 1)):
            if not sentence.words[end - 1].isalpha() or sentence.lowered[end - 1] in FUNCTION_WORDS - {"and"}:
                break
            if sentence.lowered[end - 1] != "and":
                document.mention(sentence, index + 1, end, "field")


def _quoted_names(document: Document, sentence: Sentence) -> None:
    opened = None
    for index, word in enumerate(sentence.words):
        if word in ('"', "“", "”"):
            if opened is not None and 0 < index - opened <= 6 and sentence.words[opened][0].isupper():
                document.mention(sentence, opened, index - (sentence.words[index - 1] in ",."), "quoted")
            opened = index + 1 if opened is None else None


def _descriptions(document: Document, sentence: Sentence) -> None:
    """Nouns that say what the target is, listed as occupations or not: "a luthier", in "Ada, a luthier"."""
    targets = {person.head for person in sentence.people if person.who == "target"}
    if not targets:
        return
    arcs = sentence.parse.arcs
    verbs = {head for head, relation, dependent in arcs if dependent in targets and relation.startswith("nsubj")}
    for head, relation, noun in arcs:
        describes = (
            head in targets if relation == "appos" else head in verbs and relation in ("attr", "oprd", "prep_as")
        )
        if describes and sentence.parse.tags[noun] in ("NN", "NNP"):
            _with_modifiers(document, sentence, noun, noun + 1, "description")


def _marked_spans(document: Document, sentence: Sentence) -> None:
    """The page's author has drawn the edges of a link or a property."""
    for mark in document.marks_over(sentence):
        first, end = sentence.tokens_over(mark.start, mark.end)
        in_prose = mark.kind == "link" and end - first <= 12 and sentence.is_prose
        if first < end and (mark.kind == "property" or in_prose):
            document.mention(sentence, first, end, mark.kind)
