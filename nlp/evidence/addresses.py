"""A page's email addresses, with what they and their surroundings hold of the person's name. It needs no parse."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from nlp.evidence.document import Tables
from nlp.layout import Layout
from nlp.names import PersonName, fold
from nlp.values.domains import top_level_domains
from nlp.values.emails import find_emails
from nlp.words import FUNCTION_WORDS

NO_SPAN = -1
_REACH = 150
_LINES_IN_A_ROW = 15
_WORD = re.compile(r"[a-z]+")
_SPELLINGS = {"email": "plain", "spelled-email": "spelled", "masked-email": "masked"}
_RESERVED = ("example", "test")
ACADEMIC_WORDS = frozenset({"university", "department", "institute", "school", "college", "science", "engineering"})


class _Found(NamedTuple):
    """`start` and `end` are those of the address, or of the text of its link."""

    value: str
    address: str
    spelling: str
    start: int
    end: int


def observe_addresses(
    layout: Layout, name: PersonName, affiliation: str, page: str, person: str, tables: Tables
) -> None:
    """`rules/email.mln` declares and describes the tables."""
    # "{ada,alan}@example.org" is two addresses with one text, which stands for the one most like the name.
    chosen: dict[str, str] = {}
    found = list(_addresses(layout))
    for each in sorted(found, key=lambda each: -len(prefix_parts(each.address, name) - {"other-letters"})):
        chosen.setdefault(each.value, each.address)
    seen, in_other_rows = set(), _in_other_rows(layout, found, name)
    for value, address, spelling, start, end in found:
        prefix, _, domain = address.rpartition("@")
        if spelling == "masked":
            tables["Masked"].append((page, person, domain))
            continue
        if chosen[value] != address:
            tables["SharedText"].append((page, value))
            continue
        tables["Around"].extend((page, value, what) for what in _around(layout.text, start, end, prefix, name))
        if holds_affiliation(fold(layout.text[max(start - _REACH, 0) : end + _REACH]), affiliation):
            tables["Around"].append((page, value, "affiliation"))
        if spelling == "link" and name.surname_pattern.search(fold(layout.text[start:end])):
            tables["Around"].append((page, value, "link-text"))
        if value not in seen:
            seen.add(value)
            if value in in_other_rows:
                tables["Around"].append((page, value, "other-row"))
            tables["Address"].append((page, person, value, prefix, domain))
            span = (NO_SPAN, NO_SPAN) if spelling == "link" else (start, end)
            tables["Written"].append((page, value, spelling, *span, address))
            tables["PrefixHolds"].extend((page, value, part) for part in sorted(prefix_parts(address, name)))
            tables["DomainIs"].extend((page, value, kind) for kind in _domain_kinds(domain, affiliation))


def prefix_parts(address: str, name: PersonName) -> set[str]:
    """What the part before the @ holds of the name. "other-letters" means that the name explains little of it."""
    letters = "".join(_WORD.findall(fold(address.rpartition("@")[0])))
    surnames = _WORD.findall(name.surname)
    given = [word for part in name.given for word in _WORD.findall(part)]
    parts, rest = set(), letters
    for part, words in (("surname", surnames), ("given", given)):
        for word in words:
            size = next((size for size in range(len(word), 1, -1) if word[:size] in rest), 0)
            # Two letters turn up anywhere, so a short name counts only at an end.
            at_end = letters.startswith(word) or letters.endswith(word)
            if size >= 4 or (size == len(word) and (size == 3 or (size == 2 and at_end))):
                parts.add(part)
                rest = rest.replace(word[:size], "", 1)
    if len(parts) == 2:
        parts.add("full-name")
    elif "surname" in parts and given and given[0][0] in rest and len(rest) <= 3:
        parts.add("initial-and-surname")
    elif not parts and given and surnames and re.fullmatch(f"{given[0][0]}.{{,2}}{surnames[0][0]}.?", letters):
        return {"initials"}
    return parts | {"other-letters"} if len(rest) > 3 or not parts else parts


def holds_affiliation(folded: str, affiliation: str) -> bool:
    """Whether the text has at least half of the words that tell this affiliation from others."""
    words = set(_WORD.findall(fold(affiliation))) - FUNCTION_WORDS - ACADEMIC_WORDS
    return bool(words) and 2 * len(words.intersection(_WORD.findall(folded))) >= len(words)


def _addresses(layout: Layout) -> Iterator[_Found]:
    """Those in the text, and then the targets of `mailto:` links that the text does not show."""
    shown = set()
    for start, end, kind, address in find_emails(layout.text):
        shown.add(address)
        yield _Found(layout.text[start:end], address, _SPELLINGS[kind], start, end)
    for mark in layout.marks:
        if mark.kind == "link" and mark.detail.lstrip()[:7].lower() == "mailto:":
            target = unquote(mark.detail.partition(":")[2].partition("?")[0]).replace(",", " , ")
            for start, end, kind, address in find_emails(target):
                if address not in shown:
                    spelling = "masked" if kind == "masked-email" else "link"
                    yield _Found(target[start:end], address, spelling, mark.start, mark.end)


def _in_other_rows(layout: Layout, found: list[_Found], name: PersonName) -> set[str]:
    """The addresses that a table gives only to others, where it also gives one in a row that has the name."""
    if len(found) < 2 or not name.given:
        return set()
    cells: defaultdict[int, list[str]] = defaultdict(list)
    for block in layout.blocks:
        cells[block.row].append(layout.text_of(block))
    rows: defaultdict[int, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for each in found:
        block = layout.blocks[layout.block_at(each.start)]
        if block.row >= 0 and len(cells[block.row]) <= _LINES_IN_A_ROW:
            rows[block.table][block.row].add(each.value)
    theirs: set[str] = set()
    others: set[str] = set()
    for table in rows.values():
        own = [row for row in table if _names_them(" ".join(cell for cell in cells[row] if "@" not in cell), name)]
        theirs.update(*(table[row] for row in own))
        others.update(*(table.values() if own else ()))
    return others - theirs


def _names_them(text: str, name: PersonName) -> bool:
    folded = fold(text)
    beginnings = (name.given[0][:3], name.given[0][0])
    return bool(name.surname_pattern.search(folded)) and any(word[:3] in beginnings for word in _WORD.findall(folded))


def _around(text: str, start: int, end: int, prefix: str, name: PersonName) -> list[str]:
    before, after = fold(text[max(start - _REACH, 0) : start]), fold(text[end : end + _REACH])
    words = set(_WORD.findall(f"{before} {after}"))
    given = {word for part in name.given for word in _WORD.findall(part) if len(word) > 1}
    has_surname = bool(name.surname_pattern.search(f"{before} {after}"))
    others = words - given - set(_WORD.findall(name.surname))
    found = {
        "surname": has_surname,
        "given": not given.isdisjoint(words),
        "full-name": has_surname and not given.isdisjoint(words),
        "other-owner": any(len(word) > 3 and word in prefix and name.surname not in word for word in others),
    }
    return [what for what, holds in found.items() if holds]


def _domain_kinds(domain: str, affiliation: str) -> Iterator[str]:
    *labels, last = domain.split(".")
    if last not in top_level_domains() and last not in _RESERVED:
        yield "broken"
    words = [word for word in _WORD.findall(fold(affiliation)) if word not in FUNCTION_WORDS]
    initials = "".join(word[0] for word in words)
    distinctive = [word for word in words if len(word) > 2 and word not in ACADEMIC_WORDS]
    if any(
        len(label) > 2 and (label in initials or any(word[:4] in label for word in distinctive)) for label in labels
    ):
        yield "affiliation"
