from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.values import KINDS, find_values, normalize


def found(text):
    return [(text[start:end], kind, normalized) for start, end, kind, normalized in find_values(text)]


DATES = {
    "4 February 1888": "1888-02-04",
    "February 4, 1888": "1888-02-04",
    "FEB. 4TH,1888": "1888-02-04",
    "4th of February, 1888": "1888-02-04",
    "twenty-first day of March, 1888": "1888-03-21",
    "4. Feb 1888": "1888-02-04",
    "04-Feb-1888": "1888-02-04",
    "4FEB1888": "1888-02-04",
    "1888 Feb 4": "1888-02-04",
    "4\u00a0may\u00a01888": "1888-05-04",
    "Sept. 1950": "1950-09",
    "May of 1950": "1950-05",
    "09/1950": "1950-09",
    "February 29": "--02-29",
    "3 June": "--06-03",
    "1950-02-01": "1950-02-01",
    "25/12/1950": "1950-12-25",
    "12/25/1950": "1950-12-25",
    "3.3.1950": "1950-03-03",
    "01/02/1950": "01/02/1950",
    "12/25/50": "12/25/50",
    "4-Feb-88": "4-Feb-88",
}
PHONES = {
    "(212) 555-0100": "+12125550100",
    "212.555.0100": "+12125550100",
    "1-212-555-0100": "+12125550100",
    "+1 (212) 555 0100": "+12125550100",
    "212/555-0100": "+12125550100",
    "212-555-0100, ext. 12": "+12125550100 ext. 12",
    "212-555-0100 x12": "+12125550100 ext. 12",
    "555-0100": "5550100",
    "+44 (0)20 7946 0958": "+442079460958",
    "(+44) 20 7946 0958": "+442079460958",
    "0044 20 7946 0958": "+442079460958",
    "44-20-7946-0958": "442079460958",
    "020 7946 0958": "02079460958",
    "(02) 5550 0100": "0255500100",
    "01 99 00 01 00": "0199000100",
    "+99 555 0100 11": "+99555010011",
}
SPELLED = [
    "j.doe [at] cs.example.org",
    "j.doe(at)cs(dot)example(dot)org",
    "j DOT doe AT cs DOT example DOT org",
    "j.doe at cs dot example dot org",
    "j.doe at cs.example.org",
    "j.doe_at_cs.example.org",
    "j.doe -at- cs.example.org",
    "j.doe <at> cs [.] example [.] org",
    "j.doe @ cs . example . org",
    "j.doe@cs. example. org",
    "j.doe[@]cs.example.org",
    "j.doe&#64;cs.example.org",
]
MASKED = [
    "nxxxxxk@example.org",
    "email@example.org",
    "***@example.org",
    "j...@example.org",
    "firstname.lastname AT example DOT org",
]
URLS = {
    "http://example.org/~jdoe/": "http://example.org/~jdoe/",
    "HTTPS://Example.org:8080/A?b=c#d": "https://example.org:8080/A?b=c#d",
    "www.example.org/": "http://www.example.org",
    "cs.example.org/jdoe": "http://cs.example.org/jdoe",
    "example.org": "http://example.org",
    "https://example.org/Jo_(poet)": "https://example.org/Jo_(poet)",
    "http://example.org/1950/02/01/555-0100": "http://example.org/1950/02/01/555-0100",
}
CASES = [
    *((text, "date", normalized) for text, normalized in DATES.items()),
    *((text, "phone", normalized) for text, normalized in PHONES.items()),
    *((text, "spelled-email", "j.doe@cs.example.org") for text in SPELLED),
    *((text, "masked-email", "*@example.org") for text in MASKED),
    *((text, "url", normalized) for text, normalized in URLS.items()),
    ("J.O'Doe+x@Example.org", "email", "j.o'doe+x@example.org"),
    ("1950", "year", "1950"),
    ("’49", "year", "'49"),
]


@pytest.mark.parametrize(("text", "kind", "normalized"), CASES)
def test_a_value_is_found_whole_wherever_it_stands(text, kind, normalized):
    for frame in ("{}", "See {}. It is so.", "Jo ({}), then", "one\n{}\ntwo"):
        assert found(frame.format(text)) == [(text, kind, normalized)], frame
    assert normalize(kind, text) == normalized


@pytest.mark.parametrize(
    "text",
    [
        "ISBN 0-306-40615-2",
        "978-0-306-40615-7",
        "Springfield, MA 01101-4321",
        "pp. 345-3467",
        "500-5000 people",
        "192.168.100.200",
        "0.123456789",
        "$1950 or 1,950 or 3.1950",
        "version 1.2.10",
        "30 February",
        "all 3 may go",
        "the first March",
        "logo@2x.png",
        "follow @jdoe",
        "look at the dot com boom",
        "He left.It was setup.py, a B.Sc. and ASP.NET",
    ],
)
def test_lookalikes_are_no_values(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(1782-1841)", ["1782", "1841"]),
        ("1998-2002 2003-2004", ["1998", "2002", "2003", "2004"]),
        ("3 May 1782 – 25 June 1841", ["3 May 1782", "25 June 1841"]),
        ("May 3, 1782-June 25, 1841", ["May 3, 1782", "June 25, 1841"]),
        ("5/13/1782-6/25/1841", ["5/13/1782", "6/25/1841"]),
        ("NY 10003 212-555-0100 / 212-555-0101", ["212-555-0100", "212-555-0101"]),
        ("+44 20 7946 0958 (2 lines)", ["+44 20 7946 0958"]),
        ("Tel: 55501000 Order 55501000", ["55501000"]),
        ("She teaches at example.org", ["example.org"]),
        ("Email: jdoe at example.org", ["jdoe at example.org"]),
        ("Write to me at jdoe@example.org.It works", ["jdoe@example.org"]),
        ("mailto:jdoe@example.orgPhone", ["jdoe@example.org"]),
    ],
)
def test_neighbours_are_told_apart(text, expected):
    assert [value for value, _, _ in found(text)] == expected


def test_a_group_gives_each_address():
    assert [address for _, _, address in found("{ann, bo}@example.org")] == ["ann@example.org", "bo@example.org"]


def test_what_has_no_normal_form_is_only_tidied():
    assert normalize("date", " some  day ") == "some day"
    assert normalize("occupation", "taxi\ndriver") == "taxi driver"


PIECES = [*"019 .-/()+@{},\n*İ٣", "at", " dot ", "May", "1950", "555-0100", "example.org", "http://", "x", "fırst"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_spans_are_ordered_and_apart(text):
    values = find_values(text)
    spans = sorted({value[:2] for value in values})
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert all(value.kind in KINDS for value in values)
