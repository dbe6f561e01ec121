"""Lays pictures of one size out in rows."""

from collections.abc import Sequence

import numpy as np

from dmf_core.frame import Pixels


def tiled(tiles: Sequence[Pixels], columns: int, background: int = 0) -> Pixels:
    columns = min(columns, len(tiles))
    padded = [*tiles, *[np.full_like(tiles[0], background)] * (-len(tiles) % columns)]
    return np.vstack([np.hstack(padded[start : start + columns]) for start in range(0, len(padded), columns)])
