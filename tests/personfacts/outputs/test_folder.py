import json
import os

import pytest

from personfacts.errors import UserError
from personfacts.model import CleanPage, Fact, Profile, ProfileValue, Skipped
from personfacts.outputs.folder import MANIFEST, OutputFolder
from personfacts.outputs.records import read_records

FACT = Fact("Inés", "1", "award", "X", "x", 0.5, "stated", 0, 1, ("a", "b"))
RECORDS = [
    FACT,
    CleanPage("Inés", "1", "", "X\u2028\x85\n𝒳"),
    Profile("Inés", "p", ("1",), {"award": (ProfileValue("X", 0.5, ("1",)),)}),
    Skipped("Inés", "2", "no text"),
]


def run(out, *records, extra=(), **options):
    with OutputFolder(out, **options) as folder:
        folder.add(*records)
        for name in extra:
            folder.path(name).write_text("ours")


def visible(folder):
    return {path.name for path in folder.rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("remote", [False, True])
def test_records_come_back_whole(tmp_path, remote):
    out = f"memory://{tmp_path.name}" if remote else tmp_path
    run(out, FACT, FACT)
    run(out, *RECORDS)
    assert [found for record in RECORDS for found in read_records(out, type(record))] == RECORDS


def test_a_record_is_one_line_for_any_reader(tmp_path):
    run(tmp_path, *RECORDS)
    [line] = (tmp_path / "pages.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(line) == vars(RECORDS[1])


def test_a_failed_run_leaves_the_earlier_result(tmp_path):
    run(tmp_path, FACT)
    with pytest.raises(KeyboardInterrupt), OutputFolder(tmp_path) as folder:
        folder.add(FACT, FACT)
        raise KeyboardInterrupt
    assert list(read_records(tmp_path, Fact)) == [FACT]
    assert not (tmp_path / ".personfacts-partial").exists()


@pytest.mark.parametrize("moves", range(6))
def test_a_run_that_fails_while_publishing_can_be_repeated(tmp_path, monkeypatch, moves):
    run(tmp_path, FACT)
    allowed, replace = iter(range(moves)), os.replace

    def failing(source, target):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device")
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(UserError, match="No space left"):
        patch.setattr(os, "replace", failing)
        run(tmp_path, *RECORDS)
    run(tmp_path, FACT, FACT)
    assert len(visible(tmp_path)) == 4
    assert list(read_records(tmp_path, Fact)) == [FACT, FACT]


@pytest.mark.parametrize("name", ["pages.jsonl", "report.html"])
def test_the_users_files_are_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UserError, match="not written by personfacts"):
        run(tmp_path, extra=["report.html"])
    assert visible(tmp_path) == {name}
    assert (tmp_path / name).read_text() == "mine"


def test_stale_results_go_but_edited_ones_are_kept(tmp_path):
    run(tmp_path, extra=["a/stale.csv", "facts.csv"])
    (tmp_path / "facts.csv").write_text("my notes")
    (tmp_path / "mine.txt").write_text("mine")
    notes = []
    run(tmp_path, records=False, extra=["facts.csv"], notify=notes.append)
    assert visible(tmp_path) == {"facts.csv", "facts.edited-1.csv", "mine.txt"}
    assert (tmp_path / "facts.edited-1.csv").read_text() == "my notes"
    assert len(notes) == 1


def test_keep_earlier(tmp_path):
    run(tmp_path, FACT)
    run(tmp_path, records=False, keep_earlier=True, extra=["scores.json"])
    assert list(read_records(tmp_path, Fact)) == [FACT]
    run(tmp_path)
    assert "scores.json" not in visible(tmp_path)


def test_two_runs_cannot_share_a_folder(tmp_path):
    with OutputFolder(tmp_path) as first:
        with pytest.raises(UserError, match="Another run"):
            run(tmp_path)
        first.add(FACT)
    assert list(read_records(tmp_path, Fact)) == [FACT]


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / MANIFEST).write_text('{"version": 2}')
    with pytest.raises(UserError, match="later release"):
        run(tmp_path)
