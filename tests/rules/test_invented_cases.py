"""The shipped rules and weights, on pages about an invented person."""

import pytest

from personfacts import Page
from personfacts.analysis import analyse
from personfacts.settings import Settings
from personfacts.steps import facts_of_groups

STAFF = """<h1>Staff</h1><table><tr><th>Name<th>Position<th>Phone<th>Email
<tr><td>Peter Quill<td>Director<td>(202) 555-0111<td>quill@example.org
<tr><td>Nora Halvick<td>Senior Librarian<td>(202) 555-0122<td>halvick@example.org
<tr><td>Mary Osterley<td>Archivist<td>(202) 555-0133<td>osterley@example.org</table>"""
# Each page, the values it must give, and those it must not.
CASES = {
    "plain": (
        "Nora Halvick was born in Duluth and is a cellist.",
        {"birthplace": "Duluth", "occupation": "cellist"},
        [],
    ),
    "education": (
        "Nora Halvick received a PhD in chemistry from Fjord University, where she studied under Peter Quill.",
        {"degree": "PhD", "major": "chemistry", "school": "Fjord University", "mentor": "Peter Quill"},
        [],
    ),
    "work": (
        "Nora Halvick works for Quill Engines Ltd. She won the Harbour Medal in 1999. She married Peter Osterley.",
        {"award": "Harbour Medal", "relatives": "Peter Osterley"},
        [],
    ),
    "mother": (
        "Nora Halvick was born in Duluth. Her mother was born in Toronto on 3 May 1931.",
        {"birthplace": "Duluth"},
        ["Toronto", "3 May 1931"],
    ),
    "denied": ("Nora Halvick was not born in Toronto.", {}, ["Toronto"]),
    "staff": (
        STAFF,
        {"occupation": "Senior Librarian", "phone": "(202) 555-0122", "email": "halvick@example.org"},
        ["Director", "Archivist", "(202) 555-0111", "(202) 555-0133", "quill@example.org", "osterley@example.org"],
    ),
    "footer": (
        "<h1>Nora Halvick</h1><p>Email: halvick@example.org<footer>Email: webmaster@example.org</footer>",
        {"email": "halvick@example.org"},
        ["webmaster@example.org"],
    ),
    "footer without markup": (
        "<h1>Nora Halvick</h1><p>She is a chemist.<hr>Questions about this site? Email: webmaster@example.org",
        {"occupation": "chemist"},
        ["webmaster@example.org"],
    ),
    "years": ("<h1>Nora Halvick</h1><p>Office: 1998-2004", {}, ["1998-2004"]),
    "markup": (
        """<script type="application/ld+json">{"@type": "Person", "name": "Nora Halvick", "jobTitle": "Cooper",
        "worksFor": {"name": "Quillworks"}}</script><p>Welcome""",
        {"occupation": "Cooper", "affiliation": "Quillworks"},
        [],
    ),
    "staff with unlisted names": (
        STAFF.replace("Peter Quill", "Quill, Ozrek").replace("Mary Osterley", "Osterley, Zuvia"),
        {"phone": "(202) 555-0122"},
        ["Director", "Archivist", "(202) 555-0111", "(202) 555-0133"],
    ),
    "cards": (
        "<h1>Speakers</h1><h3>Nora Halvick</h3><p>Principal Engineer, Quillworks"
        "<h3>Zuvia Osterley</h3><p>Zuvia is a statistician. They hold a PhD from Fjord University.",
        {"occupation": "Principal Engineer", "affiliation": "Quillworks"},
        ["statistician", "PhD", "Fjord University"],
    ),
    "another's pronoun": (
        "<p>The council met on Monday to hear about the barrier, which has been planned for years.<p>Nora Halvick, a "
        "hydrologist, spoke. Mayor Peter Quill disagreed with Halvick. He graduated from Fjord University.",
        {"occupation": "hydrologist"},
        ["Fjord University"],
    ),
    "footnotes": (
        "Nora Halvick is a professor at Fjord University.<sup>[<i>1</i>]</sup> She was born in Duluth.[2]",
        {"affiliation": "Fjord University", "birthplace": "Duluth"},
        [],
    ),
    "infobox": (
        "<h1>Nora Halvick</h1><table><tr><th>Spouse<td>Ozrek de Quill<tr><th>Doctoral advisor<td>Zuvia Osterley</table>"
        "<h2>Education</h2><h3>Fjord University</h3>BS, Physics<p>T +1 202 555 0177<p>F +1 202 555 0178",
        {
            "relatives": "Ozrek de Quill",
            "mentor": "Zuvia Osterley",
            "school": "Fjord University",
            "fax": "+1 202 555 0178",
        },
        [],
    ),
    "unnamed": ("<h1>Peter Quill</h1>He is a chemist, born in Duluth. Email: quill@example.org", {}, []),
}


@pytest.fixture(scope="module")
def facts():
    # Inferred one by one, or the pages would lend one another support.
    settings = Settings(cache=None)
    pages = analyse([Page("Nora Halvick", case, markup) for case, (markup, _, _) in CASES.items()], settings)
    return {page.page.id: facts_of_groups([[page]], settings) for page in pages}


@pytest.mark.parametrize("case", CASES)
def test_case(case, facts):
    _, wanted, unwanted = CASES[case]
    assert set(wanted.items()) <= {(fact.attribute, fact.value) for fact in facts[case]}
    assert not {fact.value for fact in facts[case]}.intersection(unwanted)


def test_a_page_that_never_names_the_person_gives_nothing(facts):
    assert facts["unnamed"] == []
