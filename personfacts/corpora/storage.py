"""Finding a corpus's files: in the user's folder, in an archive there, or by download into the cache."""

import hashlib
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from personfacts.errors import UserError
from personfacts.inputs.archives import unpack
from personfacts.locations import cache_folder

ARCHIVE_SUFFIXES = (".tar.xz", ".tar.gz", ".tgz", ".tar.bz2", ".tar", ".zip")


def locate(manifest: Mapping[str, Any], data: Path | None) -> Path:
    """The folder that the manifest's paths start from."""
    if data is None:
        return _downloaded(manifest)
    folder = manifest["folder"]
    if data.is_file():
        return _unpacked(manifest, data)
    for candidate in (data / folder, data):
        if _holds_corpus(manifest, candidate):
            return candidate
    for suffix in ARCHIVE_SUFFIXES:
        if (archive := data / f"{folder}{suffix}").is_file():
            return _unpacked(manifest, archive)
    problem = f"holds neither {folder}/ nor an archive such as {folder}.tar.xz" if data.is_dir() else "does not exist"
    raise UserError(f"The data folder {data} {problem}.\n{_instructions(manifest)}")


def _holds_corpus(manifest: Mapping[str, Any], folder: Path) -> bool:
    return any((folder / path).exists() for path in manifest["recognise_by"])


def _unpacked(manifest: Mapping[str, Any], archive: Path) -> Path:
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    target = cache_folder() / "corpora" / f"{manifest['folder']}-{digest[:16]}"
    if not target.is_dir():
        with _building(target) as scratch:
            unpack(archive, scratch)
    for candidate in (target, *sorted(target.iterdir())):
        if _holds_corpus(manifest, candidate):
            return candidate
    raise UserError(f"{archive} does not hold {' or '.join(manifest['recognise_by'])}.\n{_instructions(manifest)}")


def _downloaded(manifest: Mapping[str, Any]) -> Path:
    downloads = manifest.get("downloads", [])
    if not downloads:
        raise UserError(f"{manifest['title']} cannot be downloaded for you.\n{_instructions(manifest)}")
    digest = hashlib.sha256(repr(downloads).encode()).hexdigest()
    target = cache_folder() / "corpora" / f"{manifest['folder']}-{digest[:16]}"
    if target.is_dir():
        return target
    with _building(target) as scratch:
        for download in downloads:
            with tempfile.TemporaryDirectory(dir=target.parent) as temporary:
                archive, tree = Path(temporary, "archive"), Path(temporary, "tree")
                _download(download["url"], archive, manifest)
                unpack(archive, tree)
                found = sorted(tree.glob(download["take"]))
                if not found:
                    raise UserError(f"{download['url']} does not hold {download['take']}.\n{_instructions(manifest)}")
                for source in found:
                    _merge(source, scratch / download.get("into", ""))
    return target


def _merge(source: Path, target: Path) -> None:
    if source.is_file():
        target.mkdir(parents=True, exist_ok=True)
        source.replace(target / source.name)
    else:
        for child in list(source.iterdir()):
            _merge(child, target / child.name if child.is_dir() else target)


def _download(url: str, target: Path, manifest: Mapping[str, Any]) -> None:
    import httpx
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

    columns = ("{task.description}", BarColumn(), DownloadColumn(), TransferSpeedColumn())
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=httpx.Timeout(60, connect=10)) as response:
            response.raise_for_status()
            with Progress(*columns, console=Console(stderr=True)) as progress, target.open("wb") as file:
                size = int(response.headers.get("content-length", 0)) or None
                task = progress.add_task(f"Downloading {manifest['title']}", total=size)
                for chunk in response.iter_bytes():
                    progress.advance(task, file.write(chunk))
    except httpx.HTTPError as error:
        cause = f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else str(error)
        raise UserError(f"Could not download {manifest['title']} ({cause}).\n{_instructions(manifest)}") from None
    if not (zipfile.is_zipfile(target) or tarfile.is_tarfile(target)):
        raise UserError(f"{url} gave something other than an archive.\n{_instructions(manifest)}")


def _instructions(manifest: Mapping[str, Any]) -> str:
    steps = [
        f"  Download {download['url']}\n"
        f"    and put its {download['describe']} in DIR/{Path(manifest['folder'], download.get('into', ''))}/"
        for download in manifest.get("downloads", [])
    ] or [f"  {manifest['obtain']}"]
    return "\n".join([*steps, "  Then pass that folder: --data DIR, or DATA=DIR to make."])


@contextmanager
def _building(target: Path) -> Iterator[Path]:
    """A folder that takes the target's name only once it is complete."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as temporary:
        scratch = Path(temporary, "corpus")
        scratch.mkdir()
        yield scratch
        try:
            scratch.rename(target)
        except OSError:
            if not target.is_dir():  # Otherwise another run finished first.
                raise
