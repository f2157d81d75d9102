"""The official WePS answer files: writing ours, and reading another system's."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path

from personfacts.corpora import Corpus, weps_files
from personfacts.corpora.weps_files import ATTRIBUTES
from personfacts.errors import UserError
from personfacts.model import Fact, Profile
from personfacts.outputs.folder import OutputFolder
from personfacts.scoring.attributes import Answer, weps_spelling
from personfacts.scoring.people import PersonAnswer, best_values

# The guidelines count only addresses that are usable as they stand, and not the targets of links.
_PLAIN_EMAIL = re.compile(r"[^@\s{}\[\](),;|]+@[\w-]+(\.[\w-]+)+")
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def counts_in_weps(fact: Fact) -> bool:
    """Whether a fact belongs in an answer file: one of the 16 attributes, taken from the page."""
    return (
        fact.attribute in ATTRIBUTES
        and fact.kind != "outside"
        and (fact.attribute != "email" or (fact.start is not None and bool(_PLAIN_EMAIL.fullmatch(fact.value))))
    )


def write_answers(
    folder: OutputFolder, corpus: Corpus, is_left_out: Callable[[str], bool] = lambda name: False
) -> None:
    """Write the corpus's official files under `answers/`, from the facts and profiles added to the folder."""
    if not corpus.answers:
        return
    facts: dict[str, list[Fact]] = defaultdict(list)
    for fact in filter(counts_in_weps, folder.read(Fact)):
        facts[fact.name].append(fact)
    profiles: dict[str, list[Profile]] = defaultdict(list)
    for profile in folder.read(Profile):
        profiles[profile.name].append(profile)
    for name in filterfalse(is_left_out, corpus.names):
        stem = name.replace(" ", "_")
        if corpus.answers == "weps2":
            folder.path(f"answers/attributes/{stem}.txt").write_bytes(attribute_file(facts[name]))
        if not profiles[name]:
            continue
        if corpus.answers == "weps3":
            people = [best_values(profile, facts[name]) for profile in profiles[name]]
            folder.path(f"answers/{stem.lower()}.xml").write_bytes(people_file(name, people))
        else:
            file = f"{stem}.clust.xml" if corpus.answers == "weps1" else f"{stem.upper()}.xml"
            folder.path(f"answers/clustering/{file}").write_bytes(cluster_file(p.pages for p in profiles[name]))


def attribute_file(facts: Iterable[Fact]) -> bytes:
    """WePS-2: a line holds a page, an attribute and one value, as in the test gold."""
    rows = {(fact.page, fact.attribute, weps_spelling(fact.value)) for fact in facts}
    return "".join("\t".join(row) + "\n" for row in sorted(rows, key=lambda row: (len(row[0]), row))).encode()


def cluster_file(clusters: Iterable[Iterable[str]]) -> bytes:
    """WePS-1 and WePS-2."""
    from lxml import etree
    from lxml.builder import E

    entities = (E.entity(*(E.doc(rank=page) for page in pages), id=str(i)) for i, pages in enumerate(clusters))
    return etree.tostring(E.clustering(*entities), encoding="UTF-8", xml_declaration=True, pretty_print=True)


def people_file(name: str, people: Iterable[PersonAnswer]) -> bytes:
    """WePS-3: each person's pages and at most one value of each attribute."""
    from lxml import etree
    from lxml.builder import E

    root = E.clustering(searchString=name)
    for number, person in enumerate(people, 1):
        values = (E.attr(_NOT_XML.sub(" ", v.value), type=v.attribute, source=v.page) for v in person.values)
        documents = E.documents(*(E.doc(rank=page) for page in person.pages))
        root.append(E.entity(documents, E.attributes(*values), id=str(number)))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def read_attribute_answers(source: Path | str, names: Iterable[str]) -> list[Answer]:
    """A system's WePS-2 attribute answers for these names, from a folder or an archive. Empty if it has none."""
    with _answer_files(source, names, ".txt") as files:
        return [
            Answer(name, page, attribute, value)
            for name, file in files.items()
            for page, attribute, values in weps_files.read_rows(file)
            for value in values
        ]


def read_people_answers(source: Path | str, names: Iterable[str]) -> dict[str, list[PersonAnswer]]:
    """A system's clusters in the format of any edition, with their values if that is WePS-3's."""
    with _answer_files(source, names, ".xml") as files:
        return {
            name: [
                PersonAnswer(
                    tuple(sorted(weps_files.ranks(entity))),
                    tuple(
                        Answer(name, weps_files.page_id(attr.get("source", "")), attr.get("type", ""), attr.text or "")
                        for attr in entity.iter("attr")
                    ),
                )
                for entity in weps_files.read_clustering(file).iter("entity")
            ]
            for name, file in files.items()
        }


@contextmanager
def _answer_files(source: Path | str, names: Iterable[str], suffix: str) -> Iterator[dict[str, Path]]:
    from personfacts.inputs.archives import unpack

    spelled = {name.casefold(): name for name in names}
    folder = Path(source)
    with tempfile.TemporaryDirectory() as scratch:
        if folder.is_file() and folder.suffix.lower() not in (".txt", ".xml"):
            unpack(folder, Path(scratch))
            folder = Path(scratch)
        candidates = [folder] if folder.is_file() else sorted(folder.rglob("*"))
        named = [file for file in candidates if file.is_file() and weps_files.name_of(file).casefold() in spelled]
        if not named:
            example = next(iter(spelled.values()), "Ada Lovelace").replace(" ", "_")
            raise UserError(f"{source} holds no answers for this corpus: expected {example}.txt or {example}.xml.")
        files: dict[str, Path] = {}
        for file in named:
            if file.suffix.lower() == suffix and not file.name.startswith("NO_"):
                name = spelled[weps_files.name_of(file).casefold()]
                if files.setdefault(name, file) != file:
                    raise UserError(f"{files[name]} and {file} both answer for {name}. Give one system's folder.")
        yield files
