"""Runs a function over a stream of tasks on several cores, in order and with little held in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, Self, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """Processes start on first need: a single task, or a single job, runs in this process."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._executor: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=kind is not None)

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        if self._jobs == 1 or len(first) < 2:
            yield from map(function, chain(first, tasks))
            return
        if not self._executor:
            from loky import ProcessPoolExecutor

            self._executor = ProcessPoolExecutor(self._jobs, env=_ONE_THREAD)
        running: deque[Any] = deque()
        for task in chain(first, tasks):
            running.append(self._executor.submit(function, task))
            if len(running) > 2 * self._jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
