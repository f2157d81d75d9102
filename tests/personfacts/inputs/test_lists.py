import pytest

from personfacts.errors import UserError
from personfacts.inputs.corrections import read_corrections
from personfacts.inputs.names import ListedPerson, read_names
from personfacts.inputs.suppression import Suppression
from personfacts.model import CleanPage, Fact

PEOPLE = [ListedPerson("Inés Calderbrook", "007", "Harlow, Finch"), ListedPerson("Nora Halvick")]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="list.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'name,id,affiliation\nInés Calderbrook,007,"Harlow, Finch"\nNora Halvick,,\n',
        "sep=;\r\nOur staff, 2024;;\r\n;;\r\nID; Full Name ;Organisation\r\n"
        "007;Inés Calderbrook;Harlow, Finch\r\n;Nora Halvick",
        "First name\tSurname\tid\tInstitution\tRoom\rInés\tCalderbrook\t007\tHarlow, Finch\t4\r\rNora\tHalvick\r",
        '{"name": "Inés Calderbrook", "id": "007", "affiliation": "Harlow, Finch"}\n{"name": "Nora Halvick"}',
    ],
    ids=["commas", "title-and-semicolons", "tabs", "json"],
)
def test_tables_of_names(saved, text, encoding):
    assert read_names(saved(text, encoding=encoding)) == PEOPLE


@pytest.mark.parametrize("header", ["", "Name\n", "# Our people\n"])
@pytest.mark.parametrize("file", ["list.txt", "list.csv"])
def test_one_name_a_line(saved, header, file):
    names = read_names(saved(f'{header}Halvick, Nora\n\n"Osterley, Kwame, Jr."\n Toby \nToby\n', file))
    assert [person.name for person in names] == ["Halvick, Nora", "Osterley, Kwame, Jr.", "Toby"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Nora Halvick,Larkmoor University\n", ":1: .* Put a header"),
        ("name,id\nHalvick, Nora,7\n", ":2: 3 cells under 2 headings"),
        ('name,id\n"Nora Halvick,7\nToby,8\n', ":2: a double quote is never closed"),
        ("name,id\n", "lists no names"),
        ("name,id\n,7\n", ":2: the row has no name"),
        ("name,id\nNora,7\nToby,7\n", "two different rows have the id '7'"),
        ("name,full name\na,b\n", "could both be the name"),
        ("PK\3\4\0\0", "Save it as CSV"),
    ],
)
def test_unclear_lists_are_refused(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_names(saved(text))


@pytest.mark.parametrize(("written", "read"), [(["104.0", "A7"], ["104", "A7"]), (["1.0", "1.1"], ["1.0", "1.1"])])
def test_whole_ids_that_were_saved_as_decimals(saved, written, read):
    people = read_names(saved("name,id\nNora Halvick,{}\nToby,{}\n".format(*written)))
    assert [person.id for person in people] == read


def test_a_surname_inside_the_given_name_is_still_added(saved):
    people = read_names(saved("Name,Surname\nJulian,Li\nNora Halvick,HALVICK\n"))
    assert [person.name for person in people] == ["Julian Li", "Nora Halvick"]


HEADER = "verdict,name,page,attribute,value,other\n"


def test_corrections(saved):
    rows = (
        "Wrong,N,,Phone,'+1 555 0100,\nright,N,2,phone,+1 555 0100,\n,N,3,award,X,\nsame,N,1,,,2\ndifferent,N,2,,,3\n"
    )
    corrections = read_corrections(saved(HEADER + rows))
    assert [corrections.verdict("n", page, "phone", "+1  555 0100") for page in "12"] == [False, True]
    assert corrections.verdict("N", "3", "award", "X") is None
    assert [pair[1:4] for pair in corrections.pairs_of("N")] == [("1", "2", True), ("2", "3", False)]


def test_a_correction_holds_after_a_spreadsheet_rewrote_its_date(saved):
    corrections = read_corrections(saved(f"{HEADER}wrong,N,1,dateofbirth,1974-05-03,"))
    assert corrections.verdict("N", "1", "dateofbirth", "3 May 1974") is False
    assert corrections.verdict("N", "1", "dateofbirth", "4 May 1974") is None


def test_corrections_forgive_typography_but_not_unknown_attributes(saved):
    corrections = read_corrections(saved(f"{HEADER}wrong,N,1,Schol.,St Brannock’s,"))
    assert corrections.verdict("N", "1", "schol", "St Brannock's") is False
    with pytest.raises(UserError, match=":2: 'schol' is no attribute"):
        corrections.check_attributes(["school"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("maybe,N,1,award,X,", "must be one of wrong"),
        ("same,N,1,,,", "other is empty"),
        ("wrong,N,1,award,X,\nright,N,1,award,x,", ":3 contradicts .*:2"),
        ("same,N,1,,,2\nsame,N,2,,,3\ndifferent,N,3,,,1", ":4: pages 3 and 1 are called different"),
    ],
)
def test_unusable_corrections(saved, rows, message):
    with pytest.raises(UserError, match=message):
        read_corrections(saved(HEADER + rows))


@pytest.mark.parametrize(
    ("text", "covered"),
    [
        ("INES CALDERBROOK", True),
        ("Ine\u0301s Calderbrook", True),
        ("Calderbrook, Inés", True),
        ("I. Calderbrook", True),
        ("Inés María Calderbrook", True),
        ("https://example.org/In%C3%A9s_Calderbrook", True),
        ("ines.calderbrook@example.org", True),
        ("i.calderbrook@example.org", True),
        ("icalderbrook2@example.org", True),
        ("icalderbrook [at] example.org", True),
        ("https://example.org/~icalderbrook/", True),
        ("https://inescalderbrook.example.org", True),
        ("ocalderbrook@example.org", False),
        ("Omar Calderbrook", False),
        ("Inés met with Calderbrook", False),
    ],
)
def test_who_is_suppressed(text, covered):
    assert Suppression(["Calderbrook, Inés"]).covers(text) is covered


def test_redaction_keeps_offsets_and_drops_facts_that_name_the_person():
    text = "He married Inés Calderbrook in York."

    def fact(value):
        start = text.index(value)
        return Fact("O", "1", "a", value, value, 1.0, "stated", start, start + len(value), ())

    facts = [fact("Inés Calderbrook"), fact("Inés"), fact("York")]
    page, kept = Suppression(["Ines Calderbrook"]).redact(CleanPage("O", "1", "", text), facts)
    assert page.text == f"He married {'█' * 16} in York."
    assert kept == [fact("York")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_empty_file_is_an_empty_list(saved, encoding, caplog):
    path = saved("", encoding=encoding)
    assert not Suppression.read(path)
    assert not read_corrections(path).facts
    with pytest.raises(UserError, match="lists no names"):
        read_names(path)
    assert caplog.text == ""


def test_single_words_of_a_name_are_masked_where_the_whole_name_is():
    suppression = Suppression(["Yuki Price", "Emeka Marwick", "Owen Tolland"])
    text = "Yuki Price and Emeka Marwick came. Yuki's fair price pleased Price, Emeka, Owen and Dr Marwick."
    page, _ = suppression.redact(CleanPage("Ada Marwick", "1", "", text), [])
    assert page.text.endswith("came. ████'s fair price pleased █████, █████, Owen and Dr Marwick.")
