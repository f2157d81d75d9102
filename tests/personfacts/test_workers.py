from itertools import count, islice

import pytest

from personfacts.errors import UserError
from personfacts.isolation import seal
from personfacts.workers import Workers
from tests.personfacts.faults import obey, obey_all


@pytest.fixture(scope="module")
def workers():
    with Workers(2) as workers:
        yield workers


def guarded(workers, *groups, seconds=30):
    results = workers.map_guarded(obey_all, groups, lambda item, reason: [reason], seconds)
    return [result for _, own in results for result in own]


def test_results_keep_their_order_and_few_tasks_are_taken_ahead(workers):
    tasks = count()
    assert list(islice(workers.map(obey, tasks), 20)) == list(range(20))
    assert next(tasks) < 30


def test_an_error_arrives_as_it_was_raised(workers):
    with pytest.raises(KeyError, match="a private value"):
        list(workers.map(obey, [1, "raise"]))


def test_a_task_whose_process_dies_is_tried_once_more(workers, tmp_path):
    assert list(workers.map(obey, [1, tmp_path / "once"])) == [1, tmp_path / "once"]
    with pytest.raises(UserError, match="twice"):
        list(workers.map(obey, [1, "die"]))


def test_a_failing_item_costs_only_itself_and_its_reason_quotes_nothing(workers):
    first, raised, second, died, third = guarded(workers, [1, "raise", 2], ["die"], [3])
    assert (first, second, third) == (1, 2, 3)
    assert raised.startswith("raised KeyError at personfacts/faults.py:")
    assert "private" not in raised
    assert died == "crashed, hung or was killed"


def test_a_process_killed_from_outside_costs_nothing(workers, tmp_path):
    assert guarded(workers, [1, tmp_path / "once"]) == [1, tmp_path / "once"]


@pytest.mark.parametrize(("order", "reason"), [("spin", "time limit"), ("sleep", "hung")])
def test_a_hang_is_ended(workers, order, reason):
    kept, lost = guarded(workers, [1, order], seconds=0.05)
    assert kept == 1
    assert reason in lost


def test_what_the_user_must_put_right_stops_the_run(workers):
    with pytest.raises(UserError, match="put this right"):
        guarded(workers, [1, "refuse"])


def test_a_job_prints_as_nothing():
    assert "Halvick" not in repr(seal("Nora Halvick"))
