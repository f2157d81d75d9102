"""Results kept on disk under a digest of everything that made them."""

import hashlib
import os
import pickle
import tempfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.blake2b(digest_size=16)
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="surrogatepass")
        hashed.update(len(data).to_bytes(8) + data)
    return hashed.hexdigest()


def source_digest(files: Iterable[Path]) -> str:
    """The version of the code in these files: it changes exactly when they do."""
    return digest(*(path.read_bytes() for path in sorted(files)))


class Cache:
    """One kind of result. Entries appear whole, so runs can share a cache; with no folder nothing is kept."""

    def __init__(self, folder: Path | None, kind: str) -> None:
        self._folder = folder and folder / "results" / kind

    def get(self, key: str) -> Any:
        """The stored value, or None if there is none or it is damaged, which zlib's checksum shows."""
        if self._folder is None:
            return None
        try:
            return pickle.loads(zlib.decompress((self._folder / key[:2] / key).read_bytes()))
        except (OSError, zlib.error):
            return None

    def put(self, key: str, value: object) -> None:
        """A full or read-only disk costs only time: the value is computed again when it is next needed."""
        if self._folder is None:
            return
        folder = self._folder / key[:2]
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                written = Path(scratch, key)
                written.write_bytes(zlib.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), 1))
                os.replace(written, folder / key)
