"""The canonical head: the mean face mesh, in face widths from between the eyes (x right, y down, z back)."""

from pathlib import Path

import numpy as np

from dmf_core.face.landmarks import KEY_POINTS, OUTLINES

with np.load(Path(__file__).with_name("head.npz")) as _arrays:
    POINTS: np.ndarray = _arrays["points"]
    FLAT: np.ndarray = _arrays["flat"]  # the same points on the face template
    TRIANGLES: np.ndarray = _arrays["triangles"].astype(np.intp)


def _rigid_points() -> np.ndarray:
    """Points that speech, blinks and raised brows leave in place."""
    lids_and_brows = (np.abs(np.abs(POINTS[:, 0]) - 0.25) < 0.17) & (np.abs(POINTS[:, 1] + 0.09) < 0.16)
    rigid = (POINTS[:, 1] < 0.28) & ~lids_and_brows
    rigid[list(KEY_POINTS["between-eyes"])] = True
    return np.flatnonzero(rigid)


RIGID = _rigid_points()
OVAL = np.array(OUTLINES["face"])
