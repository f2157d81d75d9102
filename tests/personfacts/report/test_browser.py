import json

import pytest
from playwright.sync_api import expect

from personfacts.model import CleanPage, Fact, Merge, Profile, ProfileValue, Reason, Skipped
from personfacts.outputs.folder import OutputFolder
from personfacts.report import Report
from personfacts.settings import Settings

MARKUP = '</script><!--<script>alert(1)</script><img src="https://example.org/a.png" onerror="alert(2)">'
NAME = "Mira Tolland"
FIRST = "🌍𝒜 About Mira\nMira Tolland was born in Leeds."
SECOND = f"Staff\n{'filler ' * 3000}Her birthplace is York."


def birthplace(page, text, value, probability):
    start = text.index(value)
    reasons = (Reason("born-in", 3.5), Reason("shape", -1.25, ("birthplace", "place-chain")))
    return Fact(
        NAME, page, "birthplace", value, value, probability, "stated", start, start + len(value), ("born-in",), reasons
    )


def written(folder, records):
    report = Report(Settings(), ["pages.jsonl"])
    for record in records:
        report.add(record)
    with OutputFolder(folder, records=False) as out:
        report.write(out)
    return folder


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    values = (ProfileValue("Leeds", 0.9, ("1",), conflict=True), ProfileValue("York", 0.6, ("2",), conflict=True))
    records = [
        CleanPage(NAME, "1", "https://example.org/mira", FIRST),
        CleanPage(NAME, "2", "", SECOND),
        birthplace("1", FIRST, "Leeds", 0.9),
        birthplace("2", SECOND, "York", 0.6),
        Merge(NAME, "p", "2", "1", 0.97, (Reason("same-word", 2.0, ("glaciers",)), Reason("certain", float("inf")))),
        Profile(NAME, "p", ("1", "2"), {"birthplace": values}),
        Skipped(NAME, "3", "binary data"),
    ]
    return written(tmp_path_factory.mktemp("merged"), records)


def test_a_value_is_shown_in_its_page_with_its_rules(visit, merged):
    page = visit(merged)
    page.get_by_role("button", name="Leeds").click()
    # Two characters before the value take two UTF-16 units each.
    assert page.locator("#panel mark").text_content() == "Leeds"
    assert page.locator(".page-text").text_content() == FIRST
    reasons = page.locator("#panel .reason")
    expect(reasons.nth(0)).to_contain_text("born-in")
    expect(reasons.locator(".share")).to_have_text(["+3.50", "−1.25"])
    file, line = reasons.nth(0).locator(".place").text_content().split(":")
    reasons.nth(0).locator("summary").click()
    source = (Settings().rules / file).read_text().splitlines()[int(line) - 1]
    assert reasons.nth(0).locator("pre").inner_text().startswith(source)


def test_a_conflict_leads_to_its_rival_far_down_another_page(visit, merged):
    page = visit(merged)
    expect(page.locator(".card .tag")).to_have_text("conflict")
    page.get_by_role("button", name="Leeds").click()
    page.locator("#panel").get_by_role("button", name="York").click()
    expect(page.locator("#panel mark")).to_have_text("York")
    expect(page.locator("#panel mark")).to_be_in_viewport()
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#panel mark")).to_have_text("Leeds")


def test_merges_and_skipped_pages_give_their_reasons(visit, merged):
    page = visit(merged)
    page.get_by_role("button", name="why they were merged").click()
    for text in ("the same person as page 1", "97%", "glaciers", "+2.00", "+∞"):
        expect(page.locator("#panel")).to_contain_text(text)
    page.get_by_role("link", name="Skipped").click()
    expect(page.get_by_role("cell", name="binary data")).to_be_visible()


def test_markup_from_pages_stays_text(visit, tmp_path):
    fact = Fact(
        MARKUP, MARKUP, MARKUP, MARKUP, MARKUP, 0.9, "stated", 0, len(MARKUP), (), (Reason(MARKUP, 1, (MARKUP,)),)
    )
    value = ProfileValue(MARKUP, 0.9, (MARKUP,), (MARKUP,), link="javascript:alert(3)")
    records = [
        CleanPage(MARKUP, MARKUP, "javascript:alert(4)", f"{MARKUP}\0\ud800"),
        fact,
        Profile(MARKUP, MARKUP, (MARKUP,), {MARKUP: (value,)}, associates=(MARKUP,)),
        Skipped(MARKUP, MARKUP, MARKUP),
    ]
    page = visit(written(tmp_path, records))
    page.locator(".card .chip").click()
    assert page.locator("#panel mark").text_content() == MARKUP
    assert page.locator("#table-skipped td").all_text_contents() == [MARKUP, MARKUP]
    assert page.locator("script").count() == 2
    assert page.locator("img, a[href^=javascript]").count() == 0


def test_it_works_by_keyboard(visit, evaluated):
    page = visit(evaluated)

    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return page.locator(":focus").text_content()
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#search")
    page.keyboard.type("halvick")
    expect(page.locator("#names a")).to_have_count(1)
    value = tab_to(".card .chip")
    page.keyboard.press("Enter")
    expect(page.locator("#panel-title")).to_be_focused()
    assert value.startswith(page.locator("#panel-title").text_content())
    tab_to(".reason summary")
    page.keyboard.press("Enter")
    expect(page.locator(".reason[open] pre")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    assert page.locator(":focus").text_content() == value
    page.get_by_role("link", name="Scores").press("Enter")
    expect(page.locator(".headlines")).to_be_visible()
    count = tab_to("[data-cases]")
    page.keyboard.press("Space")
    expect(page.locator("#panel .case")).to_have_count(int(count))


def test_nothing_overflows_at_phone_width(visit, evaluated):
    page = visit(evaluated, width=360)
    for tab in ("scores", "rules", "about", "profiles"):
        page.locator(f'header a[href="#{tab}"]').click()
        expect(page.locator(f"[data-view={tab}]")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, tab
    page.locator(".card .chip").first.click()
    expect(page.locator("#panel mark")).to_be_in_viewport()
    assert page.locator(".share").first.bounding_box()["height"] < 25, "a figure is broken across lines"
    assert page.locator("#panel").evaluate("panel => [panel.matches(':modal'), panel.scrollWidth <= 360]") == [
        True,
        True,
    ]
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#panel")).to_be_hidden()


def test_rules_sort_filter_and_open_their_cases(visit, evaluated):
    rows = json.loads((evaluated / "scores.json").read_text())["rules"]["rows"]
    best = max(rows, key=lambda row: row["right"])
    page = visit(evaluated)
    page.get_by_role("link", name="Rules").click()
    table, column = page.locator("#table-rules"), list(best).index("right")
    table.get_by_role("button", name="right", exact=True).click()
    cells = table.locator(f"tbody tr > :nth-child({column + 1})")
    assert list(map(int, cells.all_text_contents())) == sorted((row["right"] for row in rows), reverse=True)
    page.get_by_label("Filter the rules").fill("the place given with a verb of birth")
    expect(table.locator("tbody tr:visible > th")).to_have_text(["born-in"])
    cell = cells.locator("visible=true")
    cell.get_by_role("button").click()
    expect(page.locator("#panel .case")).to_have_count(int(cell.text_content()))
    page.locator("#panel .case").first.click()
    expect(page.locator("#panel .reason .rule").get_by_text("born-in", exact=True)).to_be_visible()
