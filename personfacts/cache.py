"""Results kept on disk under a digest of everything that made them."""

import hashlib
import pickle
import shutil
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

RESULTS = "results"


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.blake2b(digest_size=16)
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="surrogatepass")
        hashed.update(len(data).to_bytes(8) + data)
    return hashed.hexdigest()


def source_digest(files: Iterable[Path]) -> str:
    """The version of the code in these files: it changes exactly when they do."""
    return digest(*(path.read_bytes() for path in sorted(files)))


def folder_digest(folder: Path, pattern: str) -> str:
    return source_digest(path for path in folder.rglob(pattern) if path.is_file())


def clear_cache(folder: Path, kinds: Iterable[str] = (RESULTS,)) -> int:
    """Removes these subfolders, and returns the bytes freed. Whatever else the folder holds is not ours."""
    freed = 0
    for own in (folder / kind for kind in kinds):
        if own.is_dir():
            freed += sum(path.lstat().st_size for path in own.rglob("*") if path.is_file())
            shutil.rmtree(own)
    return freed


class Cache:
    """One kind of result. Entries appear whole, so runs can share a cache; with no folder nothing is kept."""

    def __init__(self, folder: Path | None, kind: str) -> None:
        self._folder = folder and folder / RESULTS / kind

    def get(self, key: str) -> Any:
        """The stored value, or None if there is none or it is damaged, which zlib's checksum shows."""
        if self._folder is None:
            return None
        try:
            return pickle.loads(zlib.decompress((self._folder / key[:2] / key).read_bytes()))
        except Exception:  # Unpickling what another release wrote can raise anything.
            return None

    def put(self, key: str, value: object) -> None:
        """A full or read-only disk costs only time: the value is computed again when it is next needed."""
        if self._folder is None:
            return
        folder = self._folder / key[:2]
        with suppress(OSError):
            # The entries hold people's details, so other accounts are kept out unless the owner lets them in.
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(parents=True, exist_ok=True)
            written = folder / f"{key}.{uuid4().hex}"
            try:
                written.write_bytes(zlib.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), 1))
                written.replace(folder / key)
            finally:
                written.unlink(missing_ok=True)
