import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from nlp.downloads import cached


def test_many_askers_build_once(tmp_path):
    builds = []

    def build(scratch):
        builds.append(scratch)
        time.sleep(0.05)
        (scratch / "file").write_text("whole")
        return scratch / "file"

    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda _: cached(tmp_path / "a" / "b", build).read_text(), range(4)))
    assert texts == ["whole"] * 4
    assert len(builds) == 1


def test_a_failed_build_leaves_nothing_to_be_trusted(tmp_path):
    def build(scratch):
        (scratch / "file").write_text("half")
        raise ConnectionError

    with pytest.raises(ConnectionError):
        cached(tmp_path / "b", build)
    assert {path.name for path in tmp_path.iterdir()} <= {"b.lock"}
