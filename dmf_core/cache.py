"""The user's cache, which only saves time."""

import hashlib
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from dmf_core.files import atomic_write

CACHE = user_cache_path("dmf", appauthor=False)
MOST_BYTES = 600_000_000  # in a folder; the longest unused go first


def cached(folder: str, key: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gave for a key of this `repr`. It is made again if its file is missing or damaged."""
    return kept.read_bytes() if isinstance(kept := cached_file(folder, key, make), Path) else kept


def cached_file(folder: str, key: object, make: Callable[[], bytes]) -> Path | bytes:
    """Its file, or the content itself where that cannot be written."""
    home, stem = CACHE / folder, hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    with suppress(OSError):
        for path in home.glob(f"{stem}-*"):
            if path.name == f"{stem}-{zlib.crc32(path.read_bytes())}":
                with suppress(OSError):
                    os.utime(path)
                return path
    content, total = make(), 0
    with suppress(OSError):
        home.mkdir(0o700, parents=True, exist_ok=True)
        for old in sorted(home.iterdir(), key=os.path.getmtime, reverse=True):
            if (total := total + old.stat().st_size) > MOST_BYTES:
                old.unlink()
        with atomic_write(path := home / f"{stem}-{zlib.crc32(content)}") as draft:
            draft.write_bytes(content)
        return path
    return content
