"""Run a solver over components on worker threads, so that the caller's thread can report progress and stop it."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from mln.inference.errors import Interrupted
from mln.inference.model import Model, component_sizes
from mln.kernels import Array

Progress = Callable[[float, str], None]
Result = TypeVar("Result")

_REPORT_SECONDS = 0.1
_PATIENCE_SECONDS = 1.0
_BATCHES_PER_THREAD = 8


class Control(NamedTuple):
    """Shared with running kernels. Once `stop[0]` is set, they finish with the least work that gives an answer."""

    stop: Array
    done: Array  # the finished fraction of each component


class Schedule:
    def __init__(self, time_limit: float | None = None, threads: int = 1, progress: Progress | None = None) -> None:
        if threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        if time_limit is not None and not time_limit >= 0:
            raise ValueError(f"the time limit must be a number of seconds, not {time_limit}")
        self._deadline = np.inf if time_limit is None else time.monotonic() + time_limit
        self._threads, self._progress = threads, progress
        self._stop = np.zeros(1, np.int8)
        self._ctrl_c = False

    @property
    def stopped(self) -> bool:
        return bool(self._stop[0])

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.stopped else max(0.0, self._deadline - time.monotonic())

    def run(
        self, note: str, model: Model, components: Array, solve: Callable[[Array, Control], None], abandon: bool = False
    ) -> None:
        """Call `solve(batch, control)` on batches that cover `components`.

        With `abandon`, for a solver that cannot be stopped, neither Ctrl-C nor the time limit waits for it.
        """
        if len(components) == 0:
            return
        sizes = component_sizes(model)[components]
        share = (np.cumsum(sizes) - sizes) * (_BATCHES_PER_THREAD * self._threads) // sizes.sum()
        batches = iter(np.split(components, np.flatnonzero(np.diff(share)) + 1))
        control = Control(self._stop, np.zeros(len(model.component_clauses) - 1))
        failures: list[BaseException] = []

        def work(finished: threading.Event) -> None:
            try:
                for batch in batches:
                    solve(batch, control)
                    control.done[batch] = 1
            except BaseException as failure:
                failures.append(failure)
                self._stop[0] = 1
            finished.set()

        if self.seconds_left == 0:
            self._stop[0] = 1
        workers = [threading.Event() for _ in range(min(self._threads, len(components)))]
        for finished in workers:
            threading.Thread(target=work, args=(finished,), daemon=True).start()
        for finished in workers:
            while not finished.is_set() and not (
                abandon and (self._ctrl_c or time.monotonic() > self._deadline + _PATIENCE_SECONDS)
            ):
                self._wait(finished, note, lambda: float((control.done[components] * sizes).sum() / sizes.sum()))
        if failures:
            raise failures[0]

    def _wait(self, finished: threading.Event, note: str, fraction: Callable[[], float]) -> None:
        try:
            finished.wait(min(_REPORT_SECONDS, self.seconds_left or _REPORT_SECONDS))
            if self.seconds_left == 0 and not finished.is_set():
                self._stop[0] = 1
            if self._progress:
                self._progress(fraction(), note)
        except BaseException as reason:
            self._stop[0] = 1
            if self._ctrl_c or not isinstance(reason, KeyboardInterrupt):
                raise
            self._ctrl_c = True

    def deliver(self, result: Result) -> Result:
        if self._ctrl_c:
            raise Interrupted(result)
        return result
