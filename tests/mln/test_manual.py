"""Runs the examples of the engine's manual. A block that opens with `// NAME.mln` or `// NAME.db` is that file."""

import contextlib
import doctest
import io
import re
import shlex
from pathlib import Path

import pytest

import mln
from mln.cli import run

DOCS = Path(__file__).parents[2] / "docs"


def output_of(command):
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(output):
        run(shlex.split(command))
    return output.getvalue()


@pytest.mark.parametrize("page", ["mln-tutorial.md", "mln-language.md"])
def test_the_examples_do_what_the_page_says(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)
    assert blocks
    for language, text in blocks:
        if name := re.match(r"// (\w+\.(?:mln|db))\n", text):
            Path(name[1]).write_text(text)
        elif language == "mln":
            program = mln.parse(text)
            assert mln.lint(program) == []
            with mln.Database(program) as database:
                assert database.ground(program.scopes).slots
        elif language == "console":
            for command, _, expected in (step.partition("\n") for step in text.split("$ mln ")[1:]):
                assert output_of(command) == expected
    session = "\n".join(text for language, text in blocks if language == "pycon")
    assert doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, page, None, 0)).failed == 0
