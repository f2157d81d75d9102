"""Lists of people: a table with a name column, or one name a line."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from personfacts.errors import UserError
from personfacts.inputs.tables import Row, read_table, read_text

_HEADINGS = {
    "name": ("names", "fullname", "personname", "displayname"),
    "given": ("first", "firstname", "givenname", "givennames", "forename", "forenames"),
    "surname": ("last", "lastname", "familyname"),
    "id": ("identifier", "personid", "staffid", "employeeid"),
    "affiliation": ("organisation", "organization", "institution", "employer", "company"),
}


@dataclass(frozen=True)
class ListedPerson:
    """`id` is the user's own, or "". Two rows may share a name."""

    name: str
    id: str = ""
    affiliation: str = ""


def read_names(path: Path | str, *, may_be_empty: bool = False) -> list[ListedPerson]:
    """The people in a file, in order, each once."""
    text = unicodedata.normalize("NFC", read_text(path))
    rows = read_table(text, str(path), _HEADINGS, _is_header)
    people = _plain_lines(text, str(path)) if rows is None else _with_whole_ids([_person(row) for row in rows])
    people = list(dict.fromkeys(people))
    if not (people or may_be_empty):
        raise UserError(f"{path} lists no names.")
    by_id: dict[str, ListedPerson] = {}
    for person in people:
        if person.id and by_id.setdefault(person.id, person) != person:
            raise UserError(f"{path}: two different rows have the id {person.id!r}. Give each its own.")
    return people


def _is_header(fields: Collection[str]) -> bool:
    return "name" in fields or ("given" in fields and "surname" in fields)


def _person(row: Row) -> ListedPerson:
    cells = row.cells
    name = cells["name"] or cells["given"]
    # Beside a surname column, "Name" is often the given name alone.
    if not cells["name"] or not _has_words(name, cells["surname"]):
        name = f"{name} {cells['surname']}".strip()
    if not any(map(str.isalpha, name)):
        raise UserError(f"{row.place}: the row has no name. Fill it in, or remove the row.")
    return ListedPerson(name, cells["id"], cells["affiliation"])


def _has_words(name: str, surname: str) -> bool:
    return set(re.findall(r"\w+", surname.casefold())) <= set(re.findall(r"\w+", name.casefold()))


def _with_whole_ids(people: list[ListedPerson]) -> list[ListedPerson]:
    """Spreadsheets and data frames write the id 104 as 104.0. Beside an id such as 104.1, that is the id itself."""
    if any(re.fullmatch(r"\d+\.0*[1-9]\d*", person.id) for person in people):
        return people
    return [replace(person, id=re.sub(r"^(\d+)\.0+$", r"\1", person.id)) for person in people]


def _plain_lines(text: str, label: str) -> list[ListedPerson]:
    people = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip().strip(",;")
        if not line or line.startswith("#"):
            continue
        quoted = re.fullmatch(r'"((?:[^"]|"")*)"', line)
        name = quoted[1].replace('""', '"') if quoted else line
        commas = len(re.findall(r",(?!\s*(?:[JS]r|I+|IV|Ph\.?D|M\.?D)\b)", name))
        # A spreadsheet would have put quotes around "Lovelace, Ada".
        most_commas = 0 if label.lower().endswith(".csv") and not quoted and not re.match(r"[^\s,]+, ", name) else 1
        if commas > most_commas or re.search(r'[\t;|\d@]|",|,"', name) or not any(map(str.isalpha, name)):
            raise UserError(
                f"{label}:{number}: the line holds something other than one name. Put a header above the rows, "
                "such as name,id,affiliation, or keep to one name a line."
            )
        people.append(ListedPerson(" ".join(name.split())))
    return people
