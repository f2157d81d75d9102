"""Parsers of the WePS file formats, which serve gold and systems' answers alike."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from personfacts.errors import UserError
from personfacts.inputs.json_lines import attribute_name
from personfacts.scoring.clusters import ClusterGold

if TYPE_CHECKING:
    from lxml.etree import _Element

ATTRIBUTES = (
    *("dateofbirth", "birthplace", "othername", "occupation", "affiliation", "award", "school", "major"),
    *("degree", "mentor", "nationality", "relatives", "phone", "fax", "email", "website"),
)


def name_of(file: Path) -> str:
    """`Ada_Lovelace.clust.xml`, `ADA_LOVELACE.xml` and `ada_lovelace.xml` are all about Ada Lovelace."""
    name = file.stem.removesuffix(".clust").removeprefix("NO_").replace("_", " ")
    return name.title() if name.isupper() or name.islower() else name


def files_by_name(folder: Path, suffix: str) -> dict[str, Path]:
    """Keyed by the case-folded name, as the editions differ in how they write it."""
    files = (file for file in sorted(folder.glob("*")) if file.suffix.lower() == suffix and file.name[0] != ".")
    return {name_of(file).casefold(): file for file in files}


def page_id(rank: str) -> str:
    """Ranks are padded in paths and in a few gold files."""
    rank = rank.strip()
    return (rank.lstrip("0") or "0") if rank.isdecimal() else rank


def read_rows(file: Path) -> Iterator[tuple[str, str, list[str]]]:
    """Each line's page, its label in lower case without spaces, and its values."""
    for number, line in enumerate(_lines(file), 1):
        if not line.strip():
            continue
        page, tab, rest = line.partition("\t")
        if not tab:
            raise UserError(f"{file}:{number}: expected a page, an attribute and its values, separated by tabs.")
        label, *values = rest.split("\t")
        yield page_id(page), attribute_name(label), [value.strip() for value in values if value.strip()]


def _lines(file: Path) -> Iterator[str]:
    data = file.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    for line in data.removeprefix(codecs.BOM_UTF8).splitlines():
        # The gold is cp932, with single lines in UTF-8.
        try:
            yield line.decode()
        except UnicodeDecodeError:
            yield line.decode("cp932", "replace")


def read_xml(file: Path) -> "_Element":
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(file.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise UserError(f"{file} is not well-formed XML: {error.msg}") from None
    # The parser would still expand an entity inside an attribute's value.
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[union-attr]
        raise UserError(f"{file} declares XML entities, which are not expanded. Write their text in their place.")
    return root


def ranks(element: "_Element") -> frozenset[str]:
    return frozenset(page_id(doc.get("rank", "")) for doc in element.iter("doc"))


def read_clustering(file: Path) -> "_Element":
    root = read_xml(file)
    if root.tag != "clustering":
        raise UserError(f"{file} is no WePS clustering: its root element is <{root.tag}>, not <clustering>.")
    return root


def read_clusters(file: Path) -> ClusterGold:
    root = read_clustering(file)
    return ClusterGold(
        tuple(pages for entity in root.iter("entity") if (pages := ranks(entity))),
        frozenset().union(*map(ranks, root.iter("discarded"))),
    )
