"""Reads `.cube` colour filters."""

from pathlib import Path

import numpy as np
from scipy.ndimage import map_coordinates

from dmf_core import DmfError
from dmf_core.frame import identity_table
from dmf_plugins.authoring.rendering.pictures import read_within

MAX_BYTES = 80_000_000


def read_cube(path: Path) -> np.ndarray:
    """A 1D or 3D table, resampled as a LUT."""
    keys, rows = {}, []
    # Only titles and comments can hold other than ASCII, and they are not used.
    text = read_within(path, MAX_BYTES).decode("utf-8-sig", errors="replace")
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words or words[0].upper() == "TITLE":
            continue
        is_key = words[0][0].isalpha()
        try:
            values = [float(word) for word in words[is_key:]]
        except ValueError:
            values = []
        if not values or not np.isfinite(values).all() or not (is_key or len(values) == 3):
            raise DmfError(
                f"{path}, line {number}: expected a key with numbers or three numbers, not {line[:60]!r}"
            )
        if is_key:
            keys[words[0].upper()] = values
        else:
            rows.append(values)
    return _as_lut(path, keys, np.array(rows))


def _as_lut(path: Path, keys: dict[str, list[float]], rows: np.ndarray) -> np.ndarray:
    dimensions = [n for n in (1, 3) if f"LUT_{n}D_SIZE" in keys]
    if len(dimensions) != 1:
        raise DmfError(f"{path}: it must give either LUT_3D_SIZE or LUT_1D_SIZE")
    [n] = dimensions
    side = int(min(keys[f"LUT_{n}D_SIZE"][0], 2**20))
    if side < 2 or len(rows) != side**n:
        raise DmfError(f"{path}: LUT_{n}D_SIZE {side} calls for {side**n} rows, but there are {len(rows)}")
    span = keys.get(f"LUT_{n}D_INPUT_RANGE", [0, 1])
    low, high = np.resize(keys.get("DOMAIN_MIN", span[0]), 3), np.resize(keys.get("DOMAIN_MAX", span[-1]), 3)
    if (high <= low).any():
        raise DmfError(f"{path}: its domain is empty")
    places = np.moveaxis(np.clip((identity_table() - low) / (high - low), 0, 1) * (side - 1), -1, 0)
    if n == 1:
        channels = [np.interp(places[c], np.arange(side), rows[:, c]) for c in range(3)]
    else:  # red changes fastest in the file
        channels = [
            map_coordinates(rows[:, c].reshape((side,) * 3), places[::-1], order=1, mode="nearest")
            for c in range(3)
        ]
    return np.clip(np.stack(channels, -1), 0, 1).astype(np.float32)
