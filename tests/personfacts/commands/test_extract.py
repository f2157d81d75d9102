import os
import resource
import signal
import subprocess
import sys
import time
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from nlp.models import DEFAULT_PARSER, load_parser
from personfacts import locations
from personfacts.cli import app

COMMAND = [sys.executable, "-c", "from personfacts.cli import main; main()", "extract"]
RESULTS = ("facts.jsonl", "pages.jsonl", "profiles.jsonl", "skipped.jsonl")


def start(out, cache, **options):
    """With a cache of its own, which shares only the models."""
    if not cache.exists():
        load_parser(DEFAULT_PARSER, locations.cache_folder())
        cache.mkdir()
        (cache / "models").symlink_to(locations.cache_folder() / "models")
    arguments = [*COMMAND, locations.CORPORA / "demo" / "pages", "--name", "Nora Halvick", "--out", out]
    environment = {**os.environ, "PERSONFACTS_CACHE": str(cache)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(arguments, env=environment, text=True, **pipes, **options)


def finish(process):
    """The output ends only when the worker processes, which share it, have ended too."""
    return process.communicate(timeout=300)[0], process.returncode


def results(out):
    return {name: (out / name).read_bytes() for name in RESULTS if (out / name).exists()}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The results of two runs that shared a cold cache."""
    folder = tmp_path_factory.mktemp("whole")
    for printed, status in map(finish, [start(folder / out, folder / "cache") for out in ("a", "b")]):
        assert status == 0
        assert "7 pages read, 8 skipped" in printed
        assert "Halvick" not in printed
    assert results(folder / "a") == results(folder / "b")
    return results(folder / "a")


def test_a_run_goes_on_after_ctrl_c_a_kill_and_a_full_disk(whole, tmp_path):
    out, cache = tmp_path / "out", tmp_path / "cache"
    for stop, reached in (
        (signal.SIGINT, out / ".personfacts-partial" / "skipped.jsonl"),
        (signal.SIGKILL, cache / "results"),
    ):
        process = start(out, cache, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        while not reached.exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(stop)
        printed, status = finish(process)
        assert status != 0
        assert "Traceback" not in printed
        assert results(out) == {}

    process = start(out, cache, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)))
    printed, status = finish(process)
    assert (status, results(out)) == (1, {})
    assert printed.startswith("Cannot write")

    assert finish(start(out, cache))[1] == 0
    assert results(out) == whole


def test_clear_cache_keeps_the_models_unless_told(empty_cache):
    for kind in ("results", "corpora", "models"):
        (empty_cache / kind).mkdir(parents=True)
    for options, left in (([], ["models"]), (["--models"], [])):
        assert CliRunner().invoke(app, ["clear-cache", *options]).exit_code == 0
        assert os.listdir(empty_cache) == left


def test_a_correction_for_a_page_that_is_not_there_is_pointed_out(tmp_path):
    (tmp_path / "fixes.csv").write_text(
        "verdict,name,page,attribute,value,other\n"
        "wrong,nora halvick,,award,x,\n"
        "wrong,Nora Halvick,halvick-cv,award,x,\n"
        "same,Nora Halvick,halvick-cv,,,7.0\n"
        "wrong,Nora Halvik,,award,x,\n"
    )
    options = ["--corrections", str(tmp_path / "fixes.csv"), "--out", str(tmp_path / "out"), "--jobs", "1"]
    result = CliRunner().invoke(app, ["extract", "demo", "--name", "Nora Halvick", *options])
    assert "(and 1 more): no such name or page" in result.stderr


def test_version():
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.stdout) == (0, f"personfacts {version('personfacts')}\n")
