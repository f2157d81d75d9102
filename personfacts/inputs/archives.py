"""Zip and tar files, read member by member within a bound on their expansion."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast

from personfacts.errors import UserError
from personfacts.inputs import limits

# What the standard library raises on a truncated, corrupt or unsupported archive.
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError)


class Member(NamedTuple):
    path: str
    size: int
    open: Callable[[], IO[bytes]]


class Expansion:
    """The bytes that one archive, with all those inside it, may still unpack to."""

    def __init__(self, label: str, size: int) -> None:
        self._label = label
        self._left = max(limits.ARCHIVE_ALLOWANCE, size * limits.ARCHIVE_RATIO)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise UserError(
                f"{self._label} expands to over {limits.ARCHIVE_RATIO} times its size, which is the limit. "
                "If you trust it, unpack it and give the folder."
            )


def members(file: IO[bytes], expansion: Expansion) -> Iterator[Member]:
    """The regular files of an archive. Open each before asking for the next. Links are never followed."""
    is_zip = file.read(2) == b"PK" and zipfile.is_zipfile(file)
    file.seek(0)
    if is_zip:
        with zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            expansion.spend(sum(entry.file_size for entry in entries))
            for entry in sorted(entries, key=lambda entry: entry.filename):
                yield Member(entry.filename.replace("\\", "/"), entry.file_size, partial(_open_zipped, archive, entry))
    else:
        with tarfile.open(fileobj=file) as tar:
            while info := tar.next():
                expansion.spend(info.size + tarfile.BLOCKSIZE)
                if info.isfile():
                    opener = cast(Callable[[], IO[bytes]], partial(tar.extractfile, info))
                    yield Member(info.name.removeprefix("./"), info.size, opener)
                tar.members.clear()  # type: ignore[attr-defined]  # Or every header stays in memory.


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise limits.Refused("protected by a password")
    return archive.open(entry)


def unpack(archive: Path, folder: Path) -> None:
    folder = folder.resolve()
    try:
        with archive.open("rb") as file:
            for member in members(file, Expansion(str(archive), archive.stat().st_size)):
                target = (folder / member.path).resolve()
                if not target.is_relative_to(folder):
                    raise UserError(f"{archive} holds {member.path!r}, which would land outside its folder.")
                target.parent.mkdir(parents=True, exist_ok=True)
                with member.open() as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    except (*DAMAGE, limits.Refused):
        raise UserError(f"{archive} is damaged, protected, or no zip or tar archive. Get it again.") from None
