import json
import re
import shutil

import pytest
from typer.testing import CliRunner

from personfacts.cli import app

# Keeps Chromium from calling its maker's services at start-up.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]


@pytest.fixture(scope="session")
def command():
    """Runs `personfacts` and returns what it printed."""

    def run(*words):
        result = CliRunner().invoke(app, [*map(str, words), "--jobs", "1"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture(scope="session")
def evaluated(command, tmp_path_factory):
    """The folder that `evaluate demo` fills."""
    out = tmp_path_factory.mktemp("evaluated")
    command("evaluate", "demo", "--out", out)
    return out


@pytest.fixture(scope="session")
def data_of():
    def read(folder):
        text = (folder / "report.html").read_text(encoding="utf-8")
        return json.loads(re.search(r'id="data">(.*?)</script>', text, re.DOTALL)[1])

    return read


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not path:
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a folder's report. Any request, script error, dialog or complaint in the console fails the test."""
    pages, trouble = [], []

    def open_report(folder, width=1400):
        url = (folder / "report.html").as_uri()
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("request", lambda request: request.url == url or trouble.append(request.url))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto(url)
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert trouble == []
