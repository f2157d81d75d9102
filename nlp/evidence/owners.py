"""Pages on several people, in which each row of a table, or each section under a name, is one person's."""

import re
from collections import defaultdict

from nlp.evidence.document import Document
from nlp.layout import Block

_LONGEST_ROW = 400
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_NAME_PART = r"[^\W\d_a-z][\w'’.-]*"
_LIKE_A_NAME = re.compile(rf"{_NAME_PART},?(?: (?:[a-z]{{2,3}} ){{0,2}}{_NAME_PART}){{1,3}}")


def block_owners(document: Document) -> dict[int, str]:
    """Whose each block is, "target" or "other", by its number. Most blocks are nobody's."""
    blocks = document.layout.blocks
    named = {
        sentence.block: person.who
        for sentence in document.sentences
        for person in sentence.people
        if "pronoun" not in person.shapes
        and 2 * (person.stop - person.start) > blocks[sentence.block].end - blocks[sentence.block].start
    }
    if "target" not in named.values():
        return {}
    rows = _row_owners(document, named)
    return _section_owners(document, named) | {
        n: rows[block.row] for n, block in enumerate(blocks) if block.row in rows
    }


def _row_owners(document: Document, named: dict[int, str]) -> dict[int, str]:
    """Tables that merely lay out a page have long rows, or one cell in each."""
    layout = document.layout
    sizes: defaultdict[int, int] = defaultdict(int)
    for block in layout.blocks:
        sizes[block.row] += block.end - block.start
    tables: defaultdict[int, set[int]] = defaultdict(set)
    wide = set()
    for block in map(document.block_of, document.sentences):
        if block.column > 0 and block.row >= 0 and sizes[block.row] <= _LONGEST_ROW:
            tables[block.table].add(block.row)
            if block.column > 1:
                wide.add(block.row)
    columns: defaultdict[tuple[int, int], dict[int, str]] = defaultdict(dict)
    for sentence in document.sentences:
        block = document.block_of(sentence)
        # No list has every given name, so in a wide table capitals are enough.
        like_a_name = block.row in wide and _LIKE_A_NAME.fullmatch(layout.text_of(block))
        if block.row in tables[block.table] and (like_a_name or sentence.block in named):
            rows = columns[block.table, block.column]
            if rows.get(block.row) != "target":
                rows[block.row] = named.get(sentence.block, "other")
    owners = {}
    for (table, _), rows in columns.items():
        # An infobox also has names in a column, but between rows of other things.
        if set(rows.values()) == {"target", "other"} and 3 * len(rows) > len(tables[table]):
            owners.update(dict.fromkeys(tables[table], "other") | rows)
    return owners


def _section_owners(document: Document, named: dict[int, str]) -> dict[int, str]:
    """Only others' sections are marked: those under a name, beside a heading that is the target's name."""
    blocks = document.layout.blocks
    levels = {_LEVELS.get(blocks[number].tag) for number, who in named.items() if who == "target"}
    if levels == {None} or 1 in levels:
        return {}
    owners, open_level = {}, 0
    for number, block in enumerate(blocks):
        if (level := _LEVELS.get(block.tag)) and not 0 < open_level < level:
            who = named.get(number) or ("other" if level in levels and _heads_a_person(document, block) else "")
            open_level = level if level in levels and who == "other" else 0
        if open_level:
            owners[number] = "other"
    return owners


def _heads_a_person(document: Document, heading: Block) -> bool:
    """An unlisted name is known by a part of it coming back as a subject: "Yuki Tanabe", "Yuki is a statistician"."""
    text = document.layout.text
    words = document.layout.text_of(heading)
    if not _LIKE_A_NAME.fullmatch(words):
        return False
    parts = "|".join(map(re.escape, words.split()))
    return bool(
        re.search(rf"(?:{parts}) (?:is|was|has|[a-z]+(?:ed|s)) ", text[heading.end : heading.end + _LONGEST_ROW])
    )
