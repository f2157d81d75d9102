"""A Dask cluster as the place where tasks run. Each of its threads works through a child process, as ours do."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

import mln
import nlp
from personfacts.cache import folder_digest
from personfacts.errors import UserError
from personfacts.isolation import Failure, Processes, Sealed, seal
from personfacts.settings import Settings

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 120
_RECOUNT_SECONDS = 10
_PROCESSES = Processes()


class Cluster:
    def __init__(self, settings: Settings) -> None:
        try:
            import dask
            from distributed import Client
        except ImportError:
            raise UserError("--scheduler needs Dask. In a clone of personfacts, run: pip install '.[dask]'") from None
        self._address = settings.scheduler
        self._folders = (settings.rules.absolute(), settings.gazetteers.absolute())
        self._version = _version(self._folders)
        self._counted = (0, -float("inf"))
        with ExitStack() as cleanup:
            # A task carries its pages, which is what this warning is against.
            cleanup.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "2 GB"}))
            try:
                self._client = Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise UserError(f"No Dask scheduler answers at {self._address}: {error}") from None
            cleanup.callback(self._client.close)
            try:
                self._client.wait_for_workers(1, _FIRST_WORKER_SECONDS)
            except TimeoutError:
                raise UserError(f"The cluster has no workers. Start some: dask worker {self._address}") from None
            self._cleanup = cleanup.pop_all()

    @property
    def size(self) -> int:
        """Counted again now and then, as workers come and go."""
        if time.monotonic() - self._counted[1] > _RECOUNT_SECONDS:
            self._counted = (max(sum(self._client.nthreads().values()), 1), time.monotonic())
        return self._counted[0]

    def submit(self, job: Sealed) -> Callable[[], Sealed]:
        return partial(self._outcome, self._client.submit(_run, job, self._folders, self._version, pure=False))

    def close(self) -> None:
        self._cleanup.close()

    def _outcome(self, future: Any) -> Sealed:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            return seal(Failure("crashed, hung or was killed"))
        except (CancelledError, OSError):
            raise UserError(
                f"The scheduler at {self._address} is gone. The same command goes on from where this one stopped."
            ) from None


def _run(job: Sealed, folders: tuple[Path, Path], version: str) -> Sealed:
    """With other code or rules, a worker would give other facts and nobody would know."""
    if _version(folders) != version:
        problem = (
            f"A Dask worker has another release of personfacts, or other files in {folders[0]} or {folders[1]}. "
            "Install the same release at the same path on every machine, and leave the rules alone during a run."
        )
        return seal(Failure("differs", UserError(problem)))
    return _PROCESSES.call(job)


def _version(folders: tuple[Path, Path]) -> str:
    return _code_version() + "".join(folder_digest(folder, "[!.]*") for folder in folders)


@cache
def _code_version() -> str:
    return "".join(folder_digest(Path(file).parent, "*.py") for file in (mln.__file__, nlp.__file__, __file__))
