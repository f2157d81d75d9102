"""Looks people and values up by name, in the vocabularies of Wikidata, DBpedia, schema.org and FOAF at once."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from personfacts.linking.store import open_store

_PREFIXES = {
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "schema": "http://schema.org/",
    "schemas": "https://schema.org/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "dbo": "http://dbpedia.org/ontology/",
}
_PROPERTIES = {
    "dateofbirth": "wdt:P569 dbo:birthDate schema:birthDate",
    "birthplace": "wdt:P19 dbo:birthPlace schema:birthPlace",
    "othername": "wdt:P1477 wdt:P742 dbo:birthName dbo:alias schema:alternateName foaf:nick",
    "occupation": "wdt:P106 dbo:occupation dbo:profession schema:jobTitle schema:hasOccupation",
    "affiliation": "wdt:P108 wdt:P463 wdt:P1416 wdt:P54 wdt:P102 dbo:employer dbo:institution dbo:team dbo:party "
    "schema:affiliation schema:worksFor schema:memberOf",
    "award": "wdt:P166 dbo:award schema:award",
    "school": "wdt:P69 dbo:almaMater dbo:education schema:alumniOf",
    "major": "wdt:P812 wdt:P101 dbo:academicDiscipline",
    "degree": "wdt:P512",
    "mentor": "wdt:P184 wdt:P1066 dbo:doctoralAdvisor dbo:academicAdvisor",
    "nationality": "wdt:P27 dbo:nationality dbo:citizenship schema:nationality",
    "relatives": "wdt:P22 wdt:P25 wdt:P26 wdt:P40 wdt:P3373 dbo:spouse dbo:parent dbo:child "
    "schema:spouse schema:parent schema:children schema:sibling",
    "website": "wdt:P856 foaf:homepage schema:url",
}
_ATTRIBUTES = {
    _PREFIXES[prefix] + local: attribute
    for attribute, names in _PROPERTIES.items()
    for written, local in (name.split(":") for name in names.split())
    for prefix in ((written, "schemas") if written == "schema" else (written,))
}
_HEADER = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in _PREFIXES.items())
_NAMED = "rdfs:label|foaf:name|schema:name|schemas:name"
_IS_PERSON = "?thing a|wdt:P31 ?type . FILTER(?type IN (wd:Q5, dbo:Person, foaf:Person, schema:Person, schemas:Person))"
_NAMES_AT_ONCE = 100


class Claim(NamedTuple):
    """`link` is the value's IRI, if it is not a literal."""

    attribute: str
    value: str
    link: str


@dataclass(frozen=True)
class Entity:
    iri: str
    claims: tuple[Claim, ...]


class KnowledgeBase:
    def __init__(self, kb: str) -> None:
        self._select = open_store(kb)

    def people_named(self, names: Collection[str]) -> dict[str, list[Entity]]:
        """The bearers of each name. Whatever is not typed as a person is left out."""
        pattern = f"""?thing {_NAMED}|skos:altLabel ?name . {_IS_PERSON}
            ?thing ?property ?value . FILTER(?property IN ({", ".join(f"<{iri}>" for iri in _ATTRIBUTES)}))
            OPTIONAL {{ ?value {_NAMED} ?label . FILTER(LANG(?label) IN ("en", "mul", "")) }}"""
        claims: defaultdict[tuple[str, str], set[Claim]] = defaultdict(set)
        for row in self._rows("?thing ?property ?value ?label", pattern, names):
            if claim := _claim(_ATTRIBUTES[row["property"]], row["value"], row.get("label", "")):
                claims[row["name"], row["thing"]].add(claim)
        people = defaultdict(list)
        for (name, iri), own in sorted(claims.items()):
            people[name].append(Entity(iri, tuple(sorted(own))))
        return people

    def things_named(self, values: Collection[str]) -> dict[str, str]:
        """The IRI of each value that is the label of just one thing, and that not a person."""
        pattern = f"?thing {_NAMED} ?name . FILTER(isIRI(?thing)) FILTER NOT EXISTS {{ {_IS_PERSON} }}"
        things = defaultdict(set)
        for row in self._rows("?thing", pattern, values):
            things[row["name"]].add(row["thing"])
        return {value: iris.pop() for value, iris in things.items() if len(iris) == 1}

    def _rows(self, variables: str, pattern: str, names: Collection[str]) -> Iterator[dict[str, str]]:
        from pyoxigraph import Literal

        # Endpoints may expand escapes before they parse, so a name with a backslash is not asked about.
        ordered = sorted(name for name in set(names) if name.isprintable() and "\\" not in name)
        for start in range(0, len(ordered), _NAMES_AT_ONCE):
            chunk = ordered[start : start + _NAMES_AT_ONCE]
            literals = " ".join(str(Literal(name, language=tag)) for name in chunk for tag in (None, "en", "mul"))
            query = f"SELECT DISTINCT ?name {variables} WHERE {{ VALUES ?name {{ {literals} }} {pattern} }}"
            yield from self._select(_HEADER + query)


def _claim(attribute: str, value: str, label: str) -> Claim | None:
    is_iri = bool(re.match(r"(?:https?|file|urn):\S+$", value))
    if attribute == "website" or not (is_iri or label):
        text = re.sub(r"(?<=\d)T\d\d:.*", "", value).strip()
        # What is left may be the id of a blank node, which says nothing.
        return Claim(attribute, text, "") if text and not re.fullmatch(r"[0-9a-f]{20,}", text) else None
    if not label and value.startswith("http://dbpedia.org/resource/") and "__" not in value:
        label = unquote(value.rpartition("/")[2]).replace("_", " ")
    return Claim(attribute, label, value if is_iri else "") if label else None
