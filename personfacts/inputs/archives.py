"""Zip, tar and compressed files, read within a bound on their expansion."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from personfacts.errors import UserError
from personfacts.inputs import limits

# What the standard library raises on a truncated, corrupt or unsupported archive.
DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, UnicodeDecodeError),
)
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


class Member(NamedTuple):
    path: str
    open: Callable[[], IO[bytes]]


class Expansion:
    """The bytes that one file, with all the archives inside it, may still unpack to."""

    def __init__(self, label: str, size: int) -> None:
        self._label = label
        self._left = max(limits.ARCHIVE_ALLOWANCE, size * limits.ARCHIVE_RATIO)

    @property
    def exhausted(self) -> bool:
        return self._left < 0

    def spend(self, size: int) -> None:
        self._left -= size
        if self.exhausted:
            raise UserError(
                f"{self._label} expands to over {limits.ARCHIVE_RATIO} times its size, which is the limit. "
                "If you trust it, unpack it and give the folder."
            )


class _Metered(io.RawIOBase):
    """Charges for each decompressed byte once, and for a seek before making it."""

    def __init__(self, file: io.BufferedIOBase, expansion: Expansion) -> None:
        self._file, self._expansion, self._reached = file, expansion, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._file.tell()

    def readinto(self, buffer: Any) -> int:
        data = self._file.read1(min(len(buffer), limits.MB))
        buffer[: len(data)] = data
        self._reach(self.tell())
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            while self.read(limits.MB):
                pass
        position = offset if whence == io.SEEK_SET else self.tell() + offset
        self._reach(position)
        return self._file.seek(position)

    def _reach(self, position: int) -> None:
        self._expansion.spend(max(0, position - self._reached))
        self._reached = max(self._reached, position)


def head(file: IO[bytes], size: int = 2048) -> bytes:
    start = file.read(size)
    file.seek(0)
    return start


def is_compressed(start: bytes) -> bool:
    return start.startswith(tuple(_DECOMPRESSORS))


def decompressed(file: IO[bytes], expansion: Expansion) -> IO[bytes]:
    """The file itself, unless it is compressed with gzip, bzip2 or xz."""
    start = head(file, 8)
    for magic, decompress in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return io.BufferedReader(_Metered(decompress(file), expansion))
    return file


@contextmanager
def members(file: IO[bytes], expansion: Expansion) -> Iterator[list[Member]]:
    """The regular files of a zip or a plain tar, in the order that is quickest to read. Links are never followed."""
    if head(file, 4) in (b"PK\x03\x04", b"PK\x05\x06"):
        with zipfile.ZipFile(file) as archive:
            files = (entry for entry in archive.infolist() if entry.filename and not entry.is_dir())
            entries = sorted(files, key=lambda entry: entry.filename)
            expansion.spend(sum(entry.file_size for entry in entries))
            yield [Member(e.filename.replace("\\", "/"), partial(_open_zipped, archive, e)) for e in entries]
    else:
        with tarfile.open(fileobj=file, mode="r:") as tar:
            infos = [info for info in tar if info.isfile()]
            expansion.spend(sum(info.size for info in infos if info.issparse()))
            extract = cast(Callable[..., IO[bytes]], tar.extractfile)
            yield [Member(info.name.removeprefix("./"), partial(extract, info)) for info in infos]


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise limits.Refused("protected by a password")
    return archive.open(entry)


def copy_out(files: Iterable[Member], folder: Path, label: str) -> None:
    folder = folder.resolve()
    for member in files:
        target = (folder / member.path).resolve()
        if not target.is_relative_to(folder):
            raise UserError(f"{label} holds {member.path!r}, which would land outside its folder.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with member.open() as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)


def unpack(archive: Path, folder: Path) -> None:
    expansion = Expansion(str(archive), archive.stat().st_size)
    try:
        with archive.open("rb") as file, members(decompressed(file, expansion), expansion) as files:
            copy_out(files, folder, str(archive))
    except (*DAMAGE, limits.Refused):
        raise UserError(f"{archive} is damaged, protected, or no zip or tar archive. Get it again.") from None
