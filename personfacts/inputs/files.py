"""Pages from files, folders and archives, on this machine or any file system that fsspec knows."""

import posixpath
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import fsspec

from personfacts.errors import UserError
from personfacts.inputs import archives, formats, json_lines, limits
from personfacts.inputs.archives import Expansion, head
from personfacts.inputs.warc import read_warc
from personfacts.model import Page, Skipped
from personfacts.outputs.folder import MANIFEST, written_files

Pages = Iterator[Page | Skipped]

_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
_ROW_FILES = (".jsonl", ".ndjson")
_PARTS_OF_A_PAGE = "the frames and images of a saved page: give this folder as a source to read them"


@dataclass(frozen=True)
class _Place:
    """Where a file was found. `id` is its path from the source that the user gave."""

    id: str
    label: str
    asked_for: bool = False
    depth: int = 0
    expansion: Expansion | None = None
    # Opens a JSON Lines row's `path`.
    open_beside: Callable[[str], IO[bytes]] | None = None

    def inside(self, path: str) -> "_Place":
        page = path if self.asked_for else f"{self.id}/{path}"
        return _Place(page, f"{self.label.rstrip('/')}/{path}", False, self.depth, self.expansion)


@dataclass
class FileReader:
    name: str = ""
    # Files that JSON Lines rows pointed to, so that a folder's pages are not read twice.
    _claimed: set[str] = field(default_factory=set)

    def read(self, source: str) -> Pages:
        filesystem, path = locate(source)
        place = _Place(posixpath.basename(path), source, asked_for=True)
        if filesystem.isdir(path):
            yield from self._folder(filesystem, path, place, "")
        elif filesystem.isfile(path):
            opener = partial(self._open_beside, filesystem, posixpath.dirname(path), "")
            yield from self._guarded(partial(filesystem.open, path), replace(place, open_beside=opener))
        else:  # A pipe.
            with filesystem.open(path) as pipe:
                yield from self.read_stream(pipe, source)

    def read_stream(self, stream: IO[bytes], label: str) -> Pages:
        """For a stream that cannot be rewound. Paths in its rows start from the working folder."""
        filesystem, here = locate(".")
        place = _Place("stdin", label, True, open_beside=partial(self._open_beside, filesystem, here, ""))
        yield from self._guarded(partial(_spooled, stream), place)

    def _folder(self, filesystem: Any, root: str, place: _Place, confine: str) -> Pages:
        for rows_first in (True, False):
            for path, problem in _walk(filesystem, root):
                inner = place.inside(path.removeprefix(root).lstrip("/"))
                if path.lower().endswith(_ROW_FILES) != rows_first or path in self._claimed:
                    continue
                if problem:
                    yield Skipped(self.name, inner.id, problem)
                    continue
                opener = partial(self._open_beside, filesystem, posixpath.dirname(path), confine)
                yield from self._guarded(partial(filesystem.open, path), replace(inner, open_beside=opener))

    def _open_beside(self, filesystem: Any, folder: str, confine: str, relative: str) -> IO[bytes]:
        relative = relative.replace("\\", "/")
        path = posixpath.normpath(relative if Path(relative).is_absolute() else f"{folder}/{relative}")
        if confine and not PurePosixPath(path).is_relative_to(confine):
            raise limits.Refused("its path leads outside the archive")
        if "\0" in path or not filesystem.isfile(path):
            raise limits.Refused(f"there is no file {relative}")
        self._claimed.add(path)
        return filesystem.open(path)

    def _guarded(self, open_file: Callable[[], IO[bytes]], place: _Place) -> Pages:
        """A bad page is listed. A bad container is an error if the user pointed at it, and is listed otherwise."""
        try:
            try:
                with open_file() as file:
                    yield from self._file(file, place.id, place)
            except archives.DAMAGE:
                raise UserError(f"{place.label} is damaged or cut short. Get it again.") from None
            except OSError as error:
                raise UserError(f"{place.label} cannot be read: {error.strerror or error}.") from None
        except limits.Refused as reason:
            yield Skipped(self.name, place.id, str(reason))
        except UserError as error:
            if place.asked_for or (place.expansion and place.expansion.exhausted):
                raise
            yield Skipped(self.name, place.id, str(error))

    def _file(self, file: IO[bytes], path: str, place: _Place) -> Pages:
        kind = formats.kind_of(head(file), path, asked_for=place.asked_for)
        if kind in ("compressed", "archive") and place.expansion is None:
            place = replace(place, expansion=Expansion(place.label, file.seek(0, 2)))
            file.seek(0)
        if kind == "compressed" and place.expansion:
            file = archives.decompressed(file, place.expansion)
            path = posixpath.splitext(path)[0]
            kind = formats.kind_of(head(file), path, asked_for=place.asked_for)
        if kind == "archive":
            yield from self._archive(file, place)
        elif kind == "warc":
            yield from read_warc(file, place.label, self.name)
        elif kind == "jsonl":
            yield from json_lines.read_pages(file, place.label, self.name, partial(_row_content, place))
        else:
            yield formats.with_content(Page(self.name, place.id, name_is_assumed=bool(self.name)), file, kind)

    def _archive(self, file: IO[bytes], place: _Place) -> Pages:
        if place.depth == limits.ARCHIVE_DEPTH:
            raise limits.Refused(f"archives are nested deeper than the limit of {limits.ARCHIVE_DEPTH}")
        assert place.expansion
        with archives.members(file, place.expansion) as members:
            place = replace(place, depth=place.depth + 1)
            if not any(member.path.lower().endswith(_ROW_FILES) for member in members):
                yield from self._members(members, place)
                return
            # Rows point to files in any order, and a compressed tar can only be read forwards.
            with tempfile.TemporaryDirectory() as folder:
                archives.copy_out(members, Path(folder), place.label)
                filesystem, root = locate(folder)
                yield from self._folder(filesystem, root, place, confine=root)

    def _members(self, members: list[archives.Member], place: _Place) -> Pages:
        paths = {member.path.lower() for member in members}
        listed = set()
        for member in members:
            if _is_litter(member.path):
                continue
            folder = "".join(member.path.partition("_files/")[:2])[:-1]
            if not _holds_parts_of_a_page(folder, paths):
                yield from self._guarded(member.open, place.inside(member.path))
            elif folder not in listed:
                listed.add(folder)
                yield Skipped(self.name, place.inside(folder).id, _PARTS_OF_A_PAGE)


def locate(source: str) -> tuple[Any, str]:
    """The file system of a path that exists, and the path within it."""
    try:
        if "://" not in source:
            filesystem, path = fsspec.filesystem("file"), Path(source).expanduser().absolute().as_posix()
            path = posixpath.normpath(path)
        elif "::" in source or source.lower().startswith(("http:", "https:")):
            raise ValueError("download it first")
        else:
            filesystem, path = fsspec.url_to_fs(source)
        if not filesystem.exists(path):
            raise FileNotFoundError
    except FileNotFoundError:
        raise UserError(f"There is no file or folder {source}.") from None
    except (ImportError, ValueError, OSError) as error:
        raise UserError(f"{source} cannot be opened: {error}") from None
    return filesystem, path


def _spooled(stream: IO[bytes]) -> IO[bytes]:
    copy = tempfile.SpooledTemporaryFile(2 * limits.PAGE_BYTES)  # noqa: SIM115
    start = stream.read(limits.PAGE_BYTES + 1)
    copy.write(start)
    if formats.kind_of(start[:2048], "", asked_for=True) not in formats.PAGE_KINDS:
        shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def _row_content(place: _Place, path: str, page: Page) -> Page:
    if place.open_beside is None:
        raise limits.Refused("its path cannot be followed from a compressed file inside an archive")
    try:
        with place.open_beside(path) as file:
            return formats.with_content(page, file, formats.kind_of(head(file), path, asked_for=True))
    except OSError as error:
        raise limits.Refused(f"{path} cannot be read: {error.strerror}") from None


def _walk(filesystem: Any, root: str) -> Iterator[tuple[str, str]]:
    """Each file's path, in order, with the reason if it cannot be read. Earlier results are passed over."""
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            entries = {entry["name"].rstrip("/"): entry for entry in filesystem.ls(folder, detail=True)}
        except OSError as error:
            yield folder, f"the folder cannot be read: {error.strerror}"
            continue
        names = {posixpath.basename(path).lower() for path in entries}
        results = _results_in(filesystem, folder) if MANIFEST in names else set()
        folders = []
        for path, entry in sorted(entries.items()):
            name = posixpath.basename(path)
            if path == folder or name in results or _is_litter(name):
                continue
            if entry["type"] == "directory" and _holds_parts_of_a_page(name, names):
                yield path, _PARTS_OF_A_PAGE
            elif entry["type"] == "directory" and not entry.get("islink"):
                folders.append(path)
            elif entry["type"] == "file" or filesystem.isfile(path):
                yield path, ""
            else:
                yield path, "not a regular file: links to folders are not followed"
        pending += reversed(folders)


def _results_in(filesystem: Any, folder: str) -> set[str]:
    return {path.partition("/")[0] for path in written_files(filesystem, folder)}


def _is_litter(path: str) -> bool:
    return any(part in _LITTER or (part.startswith(".") and part != "..") for part in path.split("/"))


def _holds_parts_of_a_page(folder: str, lower_case_paths: set[str]) -> bool:
    """A browser saves `page_files` beside `page.html`."""
    page = folder.removesuffix("_files").lower()
    return folder.endswith("_files") and not lower_case_paths.isdisjoint((f"{page}.html", f"{page}.htm"))
