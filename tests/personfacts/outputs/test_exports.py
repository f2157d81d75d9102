import csv
import json
from dataclasses import replace

import pytest
from lxml import etree
from pyarrow import parquet

from personfacts.corpora import open_corpus
from personfacts.errors import UserError
from personfacts.model import Fact, Profile, ProfileValue
from personfacts.outputs.exports import FORMATS, export_files, write_exports
from personfacts.outputs.folder import OutputFolder
from personfacts.outputs.weps import read_attribute_answers, read_people_answers, write_answers
from personfacts.scoring.attributes import Answer

NAME = "Nora Halvick"
LONG = "Société " * 12 + "</script>, Ltd;\nEND:VCARD"
FACTS = [
    Fact(NAME, "007", attribute, value, normalized or value, 0.9, "stated", None, None, ("a", "b"))
    for attribute, value, normalized in [
        ("dateofbirth", "14 March 1974", "1974-03-14"),
        ("phone", "+1 206 555 0142", "+12065550142"),
        ("email", "n [at] example.org", "n@example.org"),
        ("affiliation", LONG, ""),
        ("award", "=1+1", ""),
        ("mentor", "Inés;@A1", ""),
        ("gender", "female", ""),
    ]
]
PROFILE = Profile(NAME, "p1", ("007",), {f.attribute: (ProfileValue(f.value, 0.9, ("007",)),) for f in FACTS})


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    path = tmp_path_factory.mktemp("out")
    with OutputFolder(path) as folder:
        folder.add(*FACTS, PROFILE, Profile("Toby", "p2", ("9",), {}))
        write_exports(folder, FORMATS)
    return path


def test_csv_cells_stay_text_in_a_spreadsheet(out):
    with (out / "facts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["attribute"]: row for row in csv.DictReader(file)}
    values = [rows[attribute]["value"] for attribute in ("award", "phone", "mentor", "affiliation")]
    assert values == ["'=1+1", "'+1 206 555 0142", "Inés;'@A1", LONG]
    assert (rows["award"]["page"], rows["award"]["rules"], rows["award"]["start"]) == ("'007", "a | b", "")


def test_parquet(out):
    assert parquet.read_table(out / "facts.parquet").to_pylist() == [
        {key: value for key, value in vars(f).items() if key != "reasons"} | {"rules": ["a", "b"]} for f in FACTS
    ]
    assert parquet.read_table(out / "profiles.parquet")["person"].to_pylist() == ["p1"] * 7 + ["p2"]
    assert parquet.read_table(out / "skipped.parquet").column_names == ["name", "page", "reason"]


def test_json_ld(out):
    text = (out / "profiles.jsonld").read_text(encoding="utf-8")
    person, _ = json.loads(text)["@graph"]
    assert (person["birthDate"], person["email"]) == ("1974-03-14", "n@example.org")
    assert person["affiliation"] == {"@type": "Organization", "name": LONG}
    assert person["personfacts:mentor"] == "Inés;@A1"
    assert "</script>" not in text


def test_vcard(out):
    data = (out / "profiles.vcf").read_bytes()
    assert max(map(len, data.split(b"\r\n"))) <= 75
    lines = data.decode().replace("\r\n ", "").split("\r\n")
    assert lines.count("END:VCARD") == 2
    assert {"N:Halvick;Nora;;;", "BDAY:19740314", "TEL;TYPE=voice:+12065550142", "GENDER:F"} <= set(lines)
    assert "ORG:" + "Société " * 12 + r"</script>\, Ltd\; END:VCARD" in lines


def vcard_lines(out, *records):
    with OutputFolder(out) as folder:
        folder.add(*records)
        write_exports(folder, ["vcard"])
    return (out / "profiles.vcf").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("name", ["Kwame Osterley Jr.", "Kwame Osterley, Jr.", "Osterley, Kwame, Jr."])
def test_a_suffix_is_no_surname(tmp_path, name):
    assert "N:Osterley;Kwame;;;Jr." in vcard_lines(tmp_path, Profile(name, "p", ("1",), {}))


def test_a_value_takes_the_normal_form_it_has_on_its_own_page(tmp_path):
    records = []
    for page, date in (("uk", "1974-04-03"), ("us", "1974-03-04")):
        records += [
            Fact(NAME, page, "dateofbirth", "03/04/1974", date, 0.9, "stated", None, None, ()),
            Profile(NAME, page, (page,), {"dateofbirth": (ProfileValue("03/04/1974", 0.9, (page,)),)}),
        ]
    assert [line for line in vcard_lines(tmp_path, *records) if "BDAY" in line] == ["BDAY:19740403", "BDAY:19740304"]


def test_format_names():
    assert list(export_files(["VCF, json-ld"])) == ["profiles.vcf", "profiles.jsonld"]
    with pytest.raises(UserError, match="The formats are csv"):
        export_files(["xlsx"])


def answers(out, edition):
    with OutputFolder(out) as folder:
        folder.add(*(replace(fact, page="7") for fact in FACTS))
        awards = (ProfileValue("=1+1", 0.9, ("7",)), ProfileValue("Other", 0.6, ("7",)))
        folder.add(Profile(NAME, "p1", ("7", "8"), {"award": awards}))
        write_answers(folder, replace(open_corpus("demo"), answers=edition))
    return out / "answers"


def test_weps2_attribute_files_hold_what_the_guidelines_count(tmp_path):
    values = {answer.attribute: answer.value for answer in read_attribute_answers(answers(tmp_path, "weps2"), [NAME])}
    assert values.keys() == {"dateofbirth", "phone", "affiliation", "award", "mentor"}
    assert values["mentor"] == "In?s;@A1"


@pytest.mark.parametrize("edition", ["weps1", "weps2", "weps3"])
def test_cluster_files_read_back(tmp_path, edition):
    [person] = read_people_answers(answers(tmp_path, edition), [NAME])[NAME]
    assert person.pages == ("7", "8")
    assert person.values == ((Answer(NAME, "7", "award", "=1+1"),) if edition == "weps3" else ())


def test_weps3_files_are_valid(tmp_path, shared_data):
    dtd = etree.DTD(shared_data("weps") / "weps-3/task-1/submission_checker/weps3-task1.dtd")
    assert dtd.validate(etree.parse(answers(tmp_path, "weps3") / "nora_halvick.xml"))


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("Nora_Halvick.xml", '<!DOCTYPE c [<!ENTITY e "7">]><clustering><doc rank="&e;"/></clustering>', "entities"),
        ("Nora_Halvick.xml", "<clustering>", "not well-formed"),
        ("Other_Name.xml", "<clustering/>", "holds no answers"),
    ],
)
def test_unusable_answers(tmp_path, file, text, message):
    (tmp_path / file).write_text(text)
    with pytest.raises(UserError, match=message):
        read_people_answers(tmp_path, [NAME])


@pytest.mark.parametrize(
    ("name", "parts"),
    [("Pieter van der Hoeven", "van der Hoeven;Pieter"), ("Al Marwick", "Marwick;Al"), ("de Wrenn", "de Wrenn;")],
)
def test_particles_belong_to_the_surname(tmp_path, name, parts):
    assert f"N:{parts};;;" in vcard_lines(tmp_path, Profile(name, "p", ("1",), {}))
