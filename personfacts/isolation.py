"""Calls functions in child processes, so that one which hangs or crashes takes nothing else with it.

Each child runs one job at a time, so a death is known to be that job's. A child ends when its parent does, even after
`kill -9`, as it reads its jobs from a pipe. Unlike those of `multiprocessing`, it can be started by a Dask worker.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# spaCy keeps every word it has seen, so a process that lived for ever would grow for ever.
_JOBS_PER_PROCESS = 400
# Limits are in CPU time, which a busy machine or a slow download does not use up. This catches a job that only waits.
_WAITING_FACTOR = 15
_limit: list[Any] = []


@dataclass(frozen=True)
class Sealed:
    """A pickled job or outcome. It prints as nothing, so no log of a task can quote a page."""

    pickled: bytes = field(repr=False)

    def open(self) -> Any:
        return pickle.loads(self.pickled)


@dataclass(frozen=True)
class Failure:
    """`reason` quotes no data. `error` is what was raised, if anything was."""

    reason: str
    error: Exception | None = field(default=None, repr=False)


def seal(value: object) -> Sealed:
    return Sealed(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))


class Processes:
    """As many children as there are threads in `call` at one time."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._jobs_done: dict[subprocess.Popen[bytes], int] = {}
        self._closed = False

    def call(self, job: Sealed) -> Sealed:
        """`job` holds a function, its argument and the CPU seconds it may take. Gives its result, or a `Failure`."""
        try:
            child = self._idle.pop()
        except IndexError:
            child = self._start()
        assert child.stdin and child.stdout
        try:
            pickle.dump(job.pickled, child.stdin)
            child.stdin.flush()
            outcome = Sealed(pickle.load(child.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            timed_out = self._end(child) == -getattr(signal, "SIGPROF", 0)
            return seal(Failure("took longer than the time limit" if timed_out else "crashed, hung or was killed"))
        self._jobs_done[child] += 1
        if self._jobs_done[child] < _JOBS_PER_PROCESS:
            self._idle.append(child)
        else:
            self._end(child)
        return outcome

    def kill(self) -> None:
        """Makes every call, running or still to come, return at once."""
        self._closed = True
        for child in list(self._jobs_done):
            child.kill()

    def close(self) -> None:
        while self._idle:
            self._end(self._idle.pop())

    def _start(self) -> "subprocess.Popen[bytes]":
        # In a session of its own, Ctrl-C reaches only the parent, which then ends the child.
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as isolation; isolation.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        self._jobs_done[child] = 0
        if self._closed:
            child.kill()
        return child

    def _end(self, child: "subprocess.Popen[bytes]") -> int:
        child.kill()
        with suppress(OSError), child:
            del self._jobs_done[child]
        return child.wait()


def serve() -> None:
    """A child's whole life."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with open(os.devnull, "w") as nowhere, suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            function, argument, seconds = pickle.loads(pickle.load(sys.stdin.buffer))
            _limit_time(seconds, nowhere)
            outcome = _attempt(function, argument)
            _limit_time(None, nowhere)
            pickle.dump(outcome.pickled, replies)
            replies.flush()
    os._exit(0)


def restart_time_limit() -> None:
    """For a job of many parts, each of which may take the whole limit. Outside a child it does nothing."""
    if _limit:
        _limit_time(*_limit)


def _limit_time(seconds: float | None, log: Any) -> None:
    """Both timers end the process from outside the interpreter, so they also stop compiled code."""
    _limit[:] = (seconds, log) if seconds else ()
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds or 0)
    faulthandler.cancel_dump_traceback_later()
    if seconds:
        faulthandler.dump_traceback_later(seconds * _WAITING_FACTOR, exit=True, file=log)


def _attempt(function: Callable[[Any], Any], argument: Any) -> Sealed:
    try:
        return seal(function(argument))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        place = f"{'/'.join(Path(frames[-1].filename).parts[-2:])}:{frames[-1].lineno}"
        reason = f"raised {type(error).__name__} at {place}"
        error.add_note("In a worker process:\n" + "".join(frames.format()))
        with suppress(Exception):
            return seal(Failure(reason, seal(error).open()))
        return seal(Failure(reason))
