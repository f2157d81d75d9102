from collections import defaultdict

import pytest

from nlp.evidence.addresses import NO_SPAN, observe_addresses, prefix_parts
from nlp.layout import read_layout
from nlp.names import PersonName

NAME = PersonName.parse("Ysolde Varnack")


def observe(html, affiliation=""):
    tables = defaultdict(list)
    observe_addresses(read_layout(html, True), NAME, affiliation, "d", "e", tables)
    return tables


def written(html):
    return [(value, spelling, normal) for _, value, spelling, _, _, normal in observe(html)["Written"]]


@pytest.mark.parametrize(
    ("prefix", "parts"),
    [
        ("ysolde.varnack", {"surname", "given", "full-name"}),
        ("yvarnack2", {"surname", "initial-and-surname"}),
        ("varnac", {"surname"}),
        ("ysolde", {"given"}),
        ("ykv", {"initials"}),
        ("robert.varnack", {"surname", "other-letters"}),
        ("info", {"other-letters"}),
        ("2041", {"other-letters"}),
    ],
)
def test_name_parts_in_the_prefix(prefix, parts):
    assert prefix_parts(f"{prefix}@example.org", NAME) == parts


@pytest.mark.parametrize("text", ["yv [at] example (dot) org", "yv AT example DOT org"])
def test_a_spelled_address_keeps_both_forms(text):
    assert written(f"<p>Write to {text} today") == [(text, "spelled", "yv@example.org")]


def test_a_shared_text_stands_for_the_address_most_like_the_name():
    assert written("<p>{quill,varnack}@example.org") == [
        ("{quill,varnack}@example.org", "spelled", "varnack@example.org")
    ]


def test_a_link_target_has_no_span():
    tables = observe("<a href='MAILTO:glass%40example.org?subject=x@example.net'>Dr Varnack</a>")
    assert tables["Written"] == [("d", "glass@example.org", "link", NO_SPAN, NO_SPAN, "glass@example.org")]
    assert ("d", "glass@example.org", "link-text") in tables["Around"]


def test_a_link_adds_nothing_to_an_address_that_is_shown():
    assert written("<a href='mailto:YV@example.org'>yv@example.org</a>") == [
        ("yv@example.org", "plain", "yv@example.org")
    ]


def test_masked_addresses_are_only_evidence_and_images_are_nothing():
    tables = observe("<p>email@example.org, ***@example.net, logo@2x.png")
    assert tables["Masked"] == [("d", "e", "example.org"), ("d", "e", "example.net")]
    assert not tables["Address"]


def test_what_stands_around_an_address():
    tables = observe(
        "<p>Ysolde Varnack, Halvick College, and Robert Quill: rquill@halvick.example.org", "Halvick College"
    )
    assert {part for _, _, part in tables["Around"]} == {"surname", "given", "full-name", "affiliation", "other-owner"}
    assert [kind for _, _, kind in tables["DomainIs"]] == ["affiliation"]
