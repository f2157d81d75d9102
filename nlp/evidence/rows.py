"""Tables of people, in which each row is one person's."""

from collections import defaultdict

from nlp.evidence.document import Document

_LONGEST_ROW = 400


def row_owners(document: Document) -> dict[int, str]:
    """Whose each row is, "target" or "other". Tables that merely lay out a page have long rows, or one cell in each."""
    sizes: defaultdict[int, int] = defaultdict(int)
    for block in document.layout.blocks:
        sizes[block.row] += block.end - block.start
    tables: defaultdict[int, set[int]] = defaultdict(set)
    for sentence in document.sentences:
        block = document.block_of(sentence)
        if block.column > 0 and block.row >= 0 and sizes[block.row] <= _LONGEST_ROW:
            tables[block.table].add(block.row)
    columns: defaultdict[tuple[int, int], dict[int, str]] = defaultdict(dict)
    for sentence in document.sentences:
        block = document.block_of(sentence)
        if block.row in tables[block.table]:
            for person in sentence.people:
                if 2 * (person.stop - person.start) > block.end - block.start and "pronoun" not in person.shapes:
                    columns[block.table, block.column][block.row] = person.who
    owners = {}
    for (table, _), rows in columns.items():
        # An infobox also has names in a column, but between rows of other things.
        if set(rows.values()) == {"target", "other"} and 3 * len(rows) > len(tables[table]):
            owners.update(dict.fromkeys(tables[table], "other") | rows)
    return owners
