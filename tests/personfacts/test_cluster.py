from dataclasses import replace

import pytest

from personfacts import cluster, pipeline
from personfacts.errors import UserError
from personfacts.inputs.sources import read_sources
from personfacts.settings import Settings
from tests.personfacts import faults

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as local:
        yield local.scheduler_address


def test_a_cluster_gives_the_local_results_although_a_worker_is_killed(address, tmp_path, monkeypatch):
    local = list(pipeline.run(read_sources("demo"), Settings(jobs=1, cache=None)))
    monkeypatch.setattr(pipeline, "analyse", faults.analyse_killing_the_parent_once)
    monkeypatch.setattr(pipeline, "_BYTES_PER_TASK", 8000)
    monkeypatch.setattr(pipeline, "_PAGES_PER_BATCH", 5)
    monkeypatch.setattr(pipeline, "_EVIDENCE_BYTES_PER_BATCH", 5)
    assert list(pipeline.run(read_sources("demo"), Settings(cache=tmp_path, scheduler=address))) == local
    assert (tmp_path / "killed").exists()


def test_a_worker_with_other_code_is_refused(address, monkeypatch):
    monkeypatch.setattr(cluster, "_code_version", lambda: "another")
    with pytest.raises(UserError, match="another release"):
        list(pipeline.run(read_sources("demo"), replace(Settings(), scheduler=address)))
