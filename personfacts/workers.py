"""Runs a function over a stream of tasks on several cores or machines, in order and with little held in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, Protocol, Self, TypeVar

from mln.errors import MlnError
from nlp.downloads import ResourceError
from personfacts.errors import UserError
from personfacts.isolation import Failure, Processes, Sealed, seal

Task = TypeVar("Task")
Result = TypeVar("Result")

# These are about the whole run, and would be the same for any page.
_FATAL = (UserError, MlnError, ResourceError, ImportError)
# Tasks handed out for each process, so that none runs dry while a slow task is awaited.
_AHEAD = 4


class Backend(Protocol):
    @property
    def size(self) -> int: ...

    def submit(self, job: Sealed) -> Callable[[], Sealed]:
        """Starts the job, and gives the function that waits for its outcome."""

    def close(self) -> None: ...


class _ThisMachine:
    def __init__(self, size: int) -> None:
        self.size = size
        self._threads, self._processes = ThreadPoolExecutor(size), Processes()

    def submit(self, job: Sealed) -> Callable[[], Sealed]:
        return self._threads.submit(self._processes.call, job).result

    def close(self) -> None:
        self._processes.kill()
        self._threads.shutdown(cancel_futures=True)
        self._processes.close()


class Workers:
    """`jobs` processes on this machine, started on first need, or those of the `cluster`.

    The chores in `meanwhile` are done once the first tasks are out, while the workers start.
    """

    def __init__(
        self, jobs: int, cluster: Backend | None = None, meanwhile: Iterable[Callable[[], object]] = ()
    ) -> None:
        self._meanwhile = iter(meanwhile)
        self._backend = cluster or _ThisMachine(jobs)
        self._is_local = cluster is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._backend.close()

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """A task whose process dies gets one more try. A single task, or a single job, runs in this process."""
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        if self._is_local and (self._backend.size == 1 or len(first) < 2):
            yield from map(function, chain(first, tasks))
            return
        for task, outcome in self._outcomes(function, chain(first, tasks)):
            if isinstance(outcome, Failure) and outcome.error is None:
                [(_, outcome)] = self._outcomes(function, [task])
            if isinstance(outcome, Failure):
                raise outcome.error or UserError(
                    f"A task {outcome.reason}, twice. If memory is short, pass fewer --jobs. "
                    "The same command goes on from where this one stopped."
                )
            yield outcome

    def map_guarded(
        self,
        function: Callable[[Sequence[Task]], Result],
        groups: Iterable[Sequence[Task]],
        instead: Callable[[Task, str], Result],
        seconds: float,
    ) -> Iterator[tuple[int, Result]]:
        """The size and result of each group, which never runs in this process.

        A group that raises, crashes or uses over `seconds` of CPU time is tried again item by item. For an item that
        fails alone, the result is that of `instead`, which is given the reason.
        """
        for group, outcome in self._outcomes(function, groups, seconds):
            if not isinstance(outcome, Failure):
                yield len(group), outcome
                continue
            for [item], alone in self._outcomes(function, ([item] for item in group), seconds):
                yield 1, instead(item, alone.reason) if isinstance(alone, Failure) else alone

    def _outcomes(
        self, function: Callable[[Any], Any], tasks: Iterable[Task], seconds: float | None = None
    ) -> Iterator[tuple[Task, Any]]:
        started = ((task, self._backend.submit(seal((function, task, seconds)))) for task in tasks)
        running = deque(islice(started, _AHEAD * self._backend.size))
        for chore in self._meanwhile:
            chore()
        while running:
            task, wait = running.popleft()
            outcome = wait().open()
            if isinstance(outcome, Failure) and isinstance(outcome.error, _FATAL):
                raise outcome.error
            running.extend(islice(started, max(_AHEAD * self._backend.size - len(running), 0)))
            yield task, outcome
