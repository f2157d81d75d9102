import pytest

from personfacts.errors import UserError
from personfacts.outputs.folder import OutputFolder
from personfacts.outputs.run import RUN_FILE, Run, earlier_run, write_run_file
from personfacts.request import prepare
from personfacts.settings import Settings


def test_a_password_or_token_in_an_address_is_not_recorded():
    run = prepare(Settings(), ["https://nora:secret@example.org/staff?token=secret"]).run
    assert run.sources == ["https://example.org/staff"]


def test_a_damaged_run_file_does_not_silently_drop_the_suppression_list(tmp_path):
    with OutputFolder(tmp_path, records=False) as folder:
        write_run_file(folder, Run(suppress="list.txt"))
    (tmp_path / RUN_FILE).write_text('{"format": 1, "suppress": "C:\\lists.txt"}')
    with pytest.raises(UserError, match="suppression list"):
        earlier_run(tmp_path)
    (tmp_path / RUN_FILE).unlink()
    assert earlier_run(tmp_path) is None


def test_a_folder_remembers_attributes_and_no_gender_until_they_are_lifted(tmp_path):
    def run(**options):
        notes = []
        request = prepare(Settings(), out=tmp_path, notify=notes.append, **options)
        with OutputFolder(tmp_path, records=False) as folder:
            write_run_file(folder, request.run)
        return request.settings.attributes, request.settings.gender, len(notes)

    assert run(attributes=["email,gender"], gender=False) == (("email", "gender"), False, 0)
    assert run() == run() == (("email", "gender"), False, 2)
    assert run(attributes=["all"]) == (None, False, 1)
    assert run(gender=True) == run() == (None, True, 0)
    assert run(attributes=["email"]) == (("email",), False, 0)
    assert run(attributes="all") == (None, True, 0)
