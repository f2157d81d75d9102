import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from personfacts.cache import Cache, clear_cache, digest


def test_a_digest_depends_on_where_its_parts_divide():
    assert digest("ab", "c") != digest("a", "bc")
    assert digest("\ud800") != digest("\ud801")


def test_values_come_back_only_from_their_own_kind(tmp_path):
    Cache(tmp_path, "a").put("key", {"x": (1, 2)})
    assert Cache(tmp_path, "a").get("key") == {"x": (1, 2)}
    assert Cache(tmp_path, "b").get("key") is None
    assert (tmp_path / "results").stat().st_mode & 0o077 == 0


def test_without_a_folder_nothing_is_kept():
    Cache(None, "a").put("key", 1)
    assert Cache(None, "a").get("key") is None


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b"",
        lambda b: b[:-3],
        lambda b: b[:9] + bytes([b[9] ^ 1]) + b[10:],
        lambda b: zlib.compress(b"cgone\nX\n."),
    ],
)
def test_a_damaged_entry_is_missing_until_it_is_put_again(tmp_path, damage):
    cache = Cache(tmp_path, "a")
    cache.put("key", list(range(100)))
    [entry] = tmp_path.rglob("key")
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.get("key") is None
    cache.put("key", 5)
    assert cache.get("key") == 5


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file", "a")
    cache.put("key", 1)
    assert cache.get("key") is None


def test_readers_never_see_half_an_entry(tmp_path):
    def write_and_read(number):
        Cache(tmp_path, "a").put("key", [number] * 20_000)
        return len(Cache(tmp_path, "a").get("key"))

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(write_and_read, range(40))) == {20_000}


def test_clearing_leaves_what_is_not_a_result(tmp_path):
    Cache(tmp_path, "a").put("key", 1)
    (tmp_path / "notes.txt").write_text("mine")
    assert clear_cache(tmp_path) > 0
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    assert clear_cache(tmp_path) == 0
