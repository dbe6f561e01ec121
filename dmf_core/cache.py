"""The user's cache, which only saves time."""

import hashlib
from collections.abc import Callable
from contextlib import suppress

from platformdirs import user_cache_path

from dmf_core.files import atomic_write

CACHE = user_cache_path("dmf", appauthor=False)
_DIGEST_BYTES = 32


def cached(folder: str, key: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gave for a key of this `repr`. It is made again if its file is missing or damaged."""
    path = CACHE / folder / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:_DIGEST_BYTES] == hashlib.sha256(content := stored[_DIGEST_BYTES:]).digest():
            return content
    content = make()
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with atomic_write(path) as draft:
            draft.write_bytes(hashlib.sha256(content).digest() + content)
    return content
