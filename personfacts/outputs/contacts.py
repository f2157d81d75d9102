"""Profiles for other programs: schema.org JSON-LD and vCard 4.0 (RFC 6350)."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any
from urllib.parse import quote

from nlp.names import PARTICLES, SUFFIXES
from personfacts.model import Fact, Profile, ProfileValue

# The normal form of a value as a page has it, by (name, page, attribute, value): 03/04/1974 differs between pages.
NormalForms = Mapping[tuple[str, str, str, str], str]

_NORMALIZED = ("dateofbirth", "phone", "fax", "email", "website")
_ONE_VALUE = ("dateofbirth", "birthplace", "gender")
_ISO_DATE = re.compile(r"\d{4}(-\d\d){0,2}")
# An attribute's schema.org property, and the type of its values where they are things rather than text.
_SCHEMA_ORG = {
    "dateofbirth": ("birthDate", ""),
    "birthplace": ("birthPlace", "Place"),
    "othername": ("alternateName", ""),
    "occupation": ("jobTitle", ""),
    "affiliation": ("affiliation", "Organization"),
    "award": ("award", ""),
    "school": ("alumniOf", "EducationalOrganization"),
    "major": ("knowsAbout", ""),
    "degree": ("hasCredential", "EducationalOccupationalCredential"),
    "nationality": ("nationality", "Country"),
    "relatives": ("relatedTo", "Person"),
    "phone": ("telephone", ""),
    "fax": ("faxNumber", ""),
    "email": ("email", ""),
    "website": ("url", ""),
    "gender": ("gender", ""),
}
_VCARD = {
    "birthplace": "BIRTHPLACE",
    "othername": "NICKNAME",
    "occupation": "TITLE",
    "affiliation": "ORG",
    "relatives": "RELATED;TYPE=kin;VALUE=text",
    "phone": "TEL;TYPE=voice",
    "fax": "TEL;TYPE=fax",
    "email": "EMAIL",
}
_LINE_OCTETS = 75


def normal_forms(facts: Iterable[Fact]) -> NormalForms:
    wanted = (fact for fact in facts if fact.attribute in _NORMALIZED and fact.normalized)
    return {(fact.name, fact.page, fact.attribute, fact.value): fact.normalized for fact in wanted}


def write_json_ld(file: IO[str], profiles: Iterable[Profile], normal: NormalForms) -> None:
    file.write('{"@context": ["https://schema.org", {"personfacts": "urn:personfacts:"}], "@graph": [')
    for index, profile in enumerate(profiles):
        # With "<" escaped, the text can go into a <script> element as it is.
        person = json.dumps(_person(profile, normal), ensure_ascii=False).replace("<", "\\u003c")
        file.write(f"{',' if index else ''}\n{person}")
    file.write("\n]}\n")


def write_vcards(file: IO[str], profiles: Iterable[Profile], normal: NormalForms) -> None:
    for profile in profiles:
        file.writelines(map(_folded, ["BEGIN:VCARD", "VERSION:4.0", *_properties(profile, normal), "END:VCARD"]))


def _values(profile: Profile, normal: NormalForms) -> Iterator[tuple[str, list[str]]]:
    for attribute, ranked in profile.attributes.items():
        values = list(dict.fromkeys(_normalized(profile.name, attribute, each, normal) for each in ranked))
        if values:
            yield attribute, values[:1] if attribute in _ONE_VALUE else values


def _normalized(name: str, attribute: str, value: ProfileValue, normal: NormalForms) -> str:
    forms = (normal.get((name, page, attribute, value.value)) for page in value.pages)
    return next(filter(None, forms), value.value)


def _identifier(profile: Profile) -> str:
    return f"urn:personfacts:person:{quote(profile.name, safe='')}:{quote(profile.person, safe='')}"


def _person(profile: Profile, normal: NormalForms) -> dict[str, Any]:
    person: dict[str, Any] = {"@type": "Person", "@id": _identifier(profile), "name": profile.name}
    for attribute, values in _values(profile, normal):
        own = (f"personfacts:{quote(attribute)}", "")
        is_no_date = attribute == "dateofbirth" and not _ISO_DATE.fullmatch(values[0])
        key, kind = own if is_no_date else _SCHEMA_ORG.get(attribute, own)
        nodes = [{"@type": kind, "name": value} if kind else value for value in values]
        person[key] = nodes if len(nodes) > 1 else nodes[0]
    return person


def _name_parts(name: str) -> tuple[str, str, str]:
    """The surname, the given names and a suffix such as Jr."""
    rest, _, suffix = name.rpartition(" ")
    if not rest or suffix.rstrip(".").lower() not in SUFFIXES:
        rest, suffix = name, ""
    surname, comma, given = rest.rstrip(",").partition(", ")
    if not comma:
        words = surname.split(" ")
        first = len(words) - 1
        # A capitalised first word is a given name, even if it is Al or Van.
        while first and (words[first - 1].lower() if first > 1 else words[0]) in PARTICLES:
            first -= 1
        given, surname = " ".join(words[:first]), " ".join(words[first:])
    return surname, given, suffix


def _properties(profile: Profile, normal: NormalForms) -> Iterator[str]:
    surname, given, suffix = map(_escaped, _name_parts(profile.name))
    yield f"UID:{_identifier(profile)}"
    yield f"FN:{_escaped(profile.name)}"
    yield f"N:{surname};{given};;;{suffix}"
    notes = []
    for attribute, values in _values(profile, normal):
        best = values[0]
        if attribute in _VCARD:
            yield from (f"{_VCARD[attribute]}:{_escaped(value)}" for value in values)
        elif attribute == "website":
            yield from (f"URL:{quote(value, safe=':/?#[]@!$&()*+,;=%~')}" for value in values)
        elif attribute == "dateofbirth" and _ISO_DATE.fullmatch(best):
            yield f"BDAY:{best.replace('-', '') if best.count('-') == 2 else best}"
        elif attribute == "dateofbirth":
            yield f"BDAY;VALUE=text:{_escaped(best)}"
        elif attribute == "gender" and best in ("female", "male"):
            yield f"GENDER:{best[0].upper()}"
        else:
            notes.append(_escaped(f"{attribute}: {'; '.join(values)}"))
    if notes:
        yield "NOTE:" + "\\n".join(notes)


def _escaped(text: str) -> str:
    return re.sub(r"[\\,;]", r"\\\g<0>", re.sub(r"[\s\x00-\x1f\x7f]+", " ", text))


def _folded(line: str) -> str:
    pieces, octets = [], 0
    for character in line:
        size = len(character.encode())
        if octets + size > _LINE_OCTETS:
            pieces.append("\r\n ")
            octets = 1
        pieces.append(character)
        octets += size
    return "".join(pieces) + "\r\n"
