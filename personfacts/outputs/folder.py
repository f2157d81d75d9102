"""The `--out` folder. Files appear whole or not at all, and only files that an earlier run wrote are replaced."""

import errno
import hashlib
import json
import os
import posixpath
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, nullcontext, suppress
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import IO, Any, Self

from personfacts.errors import UserError
from personfacts.model import Record
from personfacts.outputs.records import FILES, MAIN_KINDS, R, parse_records, to_line

VERSION = 1
MANIFEST = ".personfacts.json"
_STAGING = ".personfacts-partial"
_LOCK = ".personfacts-lock"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class OutputFolder:
    """Collects a run's files out of sight, and publishes them when the `with` block ends without an error.

    An earlier run's other files are removed, as they would contradict the new ones, unless `keep_earlier` is set.
    `expect` names further files to come, so that a clash is reported before the work rather than after it.
    With `records=False` the four JSON Lines files are not started.
    """

    def __init__(
        self,
        out: Path | str,
        *,
        expect: Iterable[str] = (),
        records: bool = True,
        keep_earlier: bool = False,
        notify: Callable[[str], object] = lambda note: None,
    ) -> None:
        self._label = str(out)
        self._filesystem, self._root = filesystem_of(out)
        self._is_local = "file" in self._filesystem.protocol
        self._kinds: list[type] = list(MAIN_KINDS) if records else []
        self._expected = [*expect, *(FILES[kind] for kind in self._kinds)]
        self._keep_earlier, self._notify = keep_earlier, notify
        self._streams: dict[type, IO[str]] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        try:
            with ExitStack() as cleanup:
                self._staging = self._start(cleanup)
                self._earlier = written_files(self._filesystem, self._root)
                for name in self._expected:
                    self._check_free(name)
                self._cleanup = cleanup.pop_all()
        except OSError as error:
            raise self._cannot_write(error) from None
        self._streams = {kind: self.open(FILES[kind]) for kind in self._kinds}
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._cleanup:
            try:
                for stream in self._streams.values():
                    with suppress(OSError) if error else nullcontext():
                        stream.close()
                if error is None:
                    self._publish()
            except OSError as failure:
                raise self._cannot_write(failure) from None
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise self._cannot_write(error) from None

    def start(self, kind: type) -> None:
        """Makes sure that this kind of record has a file, even if it stays empty."""
        if kind not in self._streams:
            self._streams[kind] = self.open(FILES[kind])

    def add(self, *records: Record) -> None:
        try:
            for record in records:
                self.start(type(record))
                self._streams[type(record)].write(to_line(record))
        except OSError as error:
            raise self._cannot_write(error) from None

    def read(self, kind: type[R]) -> Iterator[R]:
        """What has been added so far, for writers of other formats."""
        if kind not in self._streams:
            return
        self._streams[kind].flush()
        with (self._staging / FILES[kind]).open("rb") as file:
            yield from parse_records(file, FILES[kind], kind)

    def path(self, name: str) -> Path:
        """Where to write the file that will be published as `name`, which may be in a subfolder."""
        if not _is_inside(name):
            raise ValueError(f"{name!r} is not a path inside the output folder")
        self._check_free(name)
        path = self._staging / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def open(self, name: str) -> IO[str]:
        return self.path(name).open("w", encoding="utf-8", errors="backslashreplace", newline="")

    def _start(self, cleanup: ExitStack) -> Path:
        if not self._is_local:
            return Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        from filelock import FileLock, Timeout

        root = Path(self._root)
        if root.exists() and not root.is_dir():
            raise UserError(f"{self._label} is a file. Give --out a folder.")
        root.mkdir(parents=True, exist_ok=True)
        try:
            cleanup.enter_context(FileLock(root / _LOCK, timeout=0))
        except Timeout:
            raise UserError(f"Another run is writing to {self._label}. Wait for it, or choose another --out.") from None
        staging = root / _STAGING
        shutil.rmtree(staging, ignore_errors=True)  # Left by a run that was killed.
        staging.mkdir()
        cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
        return staging

    def _check_free(self, name: str) -> None:
        if name not in self._earlier and self._filesystem.lexists(f"{self._root}/{name}"):
            raise UserError(
                f"{self._label}/{name} was not written by personfacts, so it will not be replaced. "
                "Move it, or choose another --out."
            )

    def _publish(self) -> None:
        new = {}
        for path in sorted(path for path in self._staging.rglob("*") if path.is_file()):
            name = path.relative_to(self._staging).as_posix()
            self._check_free(name)
            with path.open("r+b") as file:
                os.fsync(file.fileno())
                new[name] = [_digest(file)]
        kept = {name: digests for name, digests in self._earlier.items() if self._keep_earlier and name not in new}
        outdated = [name for name in self._earlier if name not in kept and not self._set_aside_if_edited(name)]
        # Both generations are on record while files move, so a run killed here leaves none that looks foreign.
        self._record({name: self._earlier.get(name, []) + new.get(name, []) for name in {**self._earlier, **new}})
        for name in new:
            self._move_in(name)
        for name in outdated:
            if name not in new:
                with suppress(FileNotFoundError):
                    self._filesystem.rm_file(f"{self._root}/{name}")
        self._record(kept | new)

    def _set_aside_if_edited(self, name: str) -> bool:
        path = f"{self._root}/{name}"
        if not self._filesystem.exists(path):
            return False
        if self._filesystem.isfile(path):
            with self._filesystem.open(path) as file:
                if _digest(file) in self._earlier[name]:
                    return False
        stem, suffix = posixpath.splitext(name)
        candidates = (f"{stem}.edited-{number}{suffix}" for number in count(1))
        aside = next(other for other in candidates if not self._filesystem.lexists(f"{self._root}/{other}"))
        self._filesystem.mv(path, f"{self._root}/{aside}")
        self._notify(f"{name} was changed after the last run, so it is kept as {aside}.")
        return True

    def _record(self, files: dict[str, list[str]]) -> None:
        text = json.dumps({"version": VERSION, "files": files}, indent=1, sort_keys=True)
        (self._staging / MANIFEST).write_text(text + "\n", encoding="utf-8")
        self._move_in(MANIFEST)

    def _move_in(self, name: str) -> None:
        target = f"{self._root}/{name}"
        self._filesystem.makedirs(posixpath.dirname(target), exist_ok=True)
        if self._is_local:
            os.replace(self._staging / name, target)
        else:
            self._filesystem.put_file(str(self._staging / name), target)

    def _cannot_write(self, error: OSError) -> UserError:
        return UserError(f"Cannot write to {self._label}: {error.strerror or error}.")


def filesystem_of(out: Path | str) -> tuple[Any, str]:
    import fsspec

    if "://" not in str(out):
        return fsspec.filesystem("file"), Path(out).expanduser().absolute().as_posix()
    try:
        filesystem, root = fsspec.url_to_fs(str(out))
    except (ImportError, ValueError) as error:
        raise UserError(f"{out} cannot be opened: {error}") from None
    return filesystem, root.rstrip("/")


def written_files(filesystem: Any, root: str) -> dict[str, list[str]]:
    """The files that personfacts wrote in a folder, each with the digests it may have."""
    try:
        manifest = json.loads(filesystem.cat_file(f"{root}/{MANIFEST}"))
        if manifest["version"] > VERSION:
            raise UserError(f"{root} was written by a later release of personfacts. Upgrade, or use another folder.")
        return {name: list(digests) for name, digests in manifest["files"].items() if _is_inside(name)}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}  # Without a sound record, every file counts as the user's.


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def _digest(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while block := file.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()
