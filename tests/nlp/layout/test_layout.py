import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.errors import UnreadablePage
from nlp.layout import MAX_PAGE_BYTES, MAX_TAGS_OR_LINES, read_layout, read_snippet
from nlp.layout.markup import MAX_DEPTH

TEXT = "Inés Calderbrook – “counsel”"


def blocks(html):
    layout = read_layout(html, is_html=True)
    return [(layout.text_of(block), block.tag) for block in layout.blocks]


def marks(html):
    layout = read_layout(html, is_html=True)
    return [(layout.text[mark.start : mark.end], mark.kind, mark.detail) for mark in layout.marks]


def test_blocks_keep_their_elements_and_lose_what_is_not_shown():
    html = "<title>T</title><style>p{}</style><h2>A  <i>b</i>c\n d</h2><ul><li>x<li>y<br>z</ul>"
    html += "<script>s</script><!-- c -->"
    assert blocks(html) == [("T", "title"), ("A bc d", "h2"), ("x", "li"), ("y", "li"), ("z", "li")]


def test_cells_know_their_row_and_column():
    cells = read_layout("<table><tr><th>a<th>b<tr><td>c<td>d</table>", True).blocks
    assert [cell.column for cell in cells] == [0, 1, 0, 1]
    assert cells[0].row == cells[1].row != cells[2].row == cells[3].row


def test_marks_cover_their_text():
    html = "<p>See <b>this</b> and <a href=' mailto:a@example.org'> me</a><p class=vcard><i class=tel>555-0100</i>"
    assert {("this", "bold", ""), ("me", "link", "mailto:a@example.org"), ("555-0100", "property", "tel")} <= {
        *marks(html)
    }


def test_a_person_in_json_ld_becomes_text():
    person = '{"@graph": [{"@type": "Person", "jobTitle": "cellist", "name": "Nora"}]}'
    html = f'<script type="application/ld+json">{person}</script><script type="application/ld+json">{{[</script>'
    assert marks(html) == [("Nora", "property", "name"), ("cellist", "property", "jobtitle")]


def test_wrapped_lines_are_joined_and_short_ones_are_not():
    text = "Nora Halvick\r\nShe studied the flow of ice for many years at the University of\r\nLarkmoor."
    assert read_layout(text, is_html=False).text == text.replace("of\r\n", "of ").replace("\r", "")


def test_a_snippet_is_cut_at_ellipses():
    assert read_snippet("Title", "one ... two …").text == "Title\none\ntwo"


@pytest.mark.parametrize("declared", ["", "utf-8", "windows-1252", "iso-8859-1", "utf-16", "nonsense"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("padding", ["", " "])
def test_any_encoding_whatever_is_declared(encoding, declared, padding):
    assert read_layout(f'<meta charset="{declared}"><p>{TEXT}{padding}'.encode(encoding), True).text == TEXT


def test_a_page_cut_off_inside_a_meta_tag_is_read():
    assert read_layout(b"<p>Nora<meta", True).text == "Nora"


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf"])
def test_an_empty_page_is_refused_without_noise(content, caplog):
    with pytest.raises(UnreadablePage, match="no text"):
        read_layout(content, True)
    assert not caplog.records


def test_accents_are_composed():
    assert read_layout("Ine\u0301s", False).text == "Inés"


def test_a_declared_legacy_encoding_is_believed():
    assert read_layout("<meta charset=koi8-r><p>Нора".encode("koi8-r"), True).text == "Нора"


def test_entities_are_not_fetched_or_expanded():
    html = '<!DOCTYPE p [<!ENTITY x SYSTEM "secret.txt"><!ENTITY y "expanded">]><p>&x;&y;'
    assert read_layout(html, True).text.endswith("&x;&y;")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"", "no text"),
        (lambda: b"<html><script>x</script>", "no text"),
        (lambda: bytes(range(256)) * 9, "binary"),
        (lambda: b"x" * (MAX_PAGE_BYTES + 1), "20 MB"),
        (lambda: b"<br>" * (MAX_TAGS_OR_LINES + 1), "tags or lines"),
        (lambda: b"<div>" * (MAX_DEPTH + 1), "nested deeper"),
    ],
)
def test_what_cannot_be_read_says_why(make, reason):
    with pytest.raises(UnreadablePage, match=reason):
        read_layout(make(), is_html=True)


def test_thousands_of_unclosed_elements_lose_no_text():
    assert read_layout("<font><b>" * 5000 + "deep", True).text == "deep"


TAGS = st.sampled_from(
    ["<p>", "</p>", "<b>", "</b>", "<br>", "<td>", "<pre>", "<a href=x>", "<title>", "&#0;", "\n", " "]
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(TAGS | st.text(max_size=8)).map("".join), st.booleans())
def test_blocks_tile_the_text_and_marks_lie_within_it(content, is_html):
    try:
        layout = read_layout(content, is_html)
    except UnreadablePage:
        return
    assert [layout.text_of(block) for block in layout.blocks] == layout.text.split("\n")
    assert all(line == " ".join(line.split()) != "" for line in layout.text.split("\n"))
    assert all(0 <= mark.start < mark.end <= len(layout.text) for mark in layout.marks)
