import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st

from personfacts.grouping import Spool, in_groups, runs_of, sorted_by_name

KEYS = st.lists(st.tuples(st.sampled_from(["", "Ann", "Åsa", "王"]), st.integers(0, 200).map(str)), unique=True)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(KEYS)
def test_items_come_by_name_and_then_by_number(keys):
    with sorted_by_name(keys, lambda key: key) as ordered:
        assert list(ordered.items) == sorted(keys, key=lambda key: (key[0], int(key[1])))
        assert (ordered.total, ordered.has_unnamed) == (len(keys), any(not name for name, _ in keys))


def test_groups_close_when_they_are_large_enough():
    assert list(in_groups([1, 2, 9, 1, 1], lambda size: size, 3)) == [[1, 2], [9], [1, 1]]
    assert list(in_groups([], len, 3)) == []


def test_a_run_never_mixes_names():
    assert list(runs_of("aaabcc", str, 2)) == [["a", "a"], ["a"], ["b"], ["c", "c"]]


def test_what_waits_is_not_held_in_memory():
    tracemalloc.start()
    pages = (("name", str(number), bytes(200_000)) for number in range(200))
    with sorted_by_name(pages, lambda page: page[:2]) as ordered, Spool() as spool:
        for page in ordered.items:
            spool.extend([page])
        assert [number for _, number, _ in spool] == [str(number) for number in range(200)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000_000
