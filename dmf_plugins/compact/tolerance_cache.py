"""Keeps each effect's tolerance in the user's cache, since measuring it takes up to 17 passes."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from dmf_core.files import atomic_write
from dmf_core.interfaces import Tolerance

CACHE = user_cache_path("dmf", appauthor=False) / "tolerances"
_DIGEST_BYTES = 32


def cached_tolerance(content: object, measure: Callable[[], Tolerance]) -> Tolerance:
    """Measured again if `content` or this plugin's code has changed, or the file is damaged."""
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    path = CACHE / hashlib.sha256(repr((content, code)).encode()).hexdigest()[:32]
    with suppress(OSError):
        stored = path.read_bytes()
        if stored == _signed(values := stored[_DIGEST_BYTES:]):
            return Tolerance(*np.frombuffer(values).reshape(2, -1))
    tolerance = measure()
    with suppress(OSError):
        CACHE.mkdir(0o700, parents=True, exist_ok=True)
        with atomic_write(path) as draft:
            draft.write_bytes(_signed(np.array(tolerance, float).tobytes()))
    return tolerance


def _signed(values: bytes) -> bytes:
    return hashlib.sha256(values).digest() + values
