"""Moving a cut-out's outline with a warp."""

import numpy as np

from dmf_core.frame import Frame, Pixels, Rect, pixel_centres, remap


def move_outline(
    frame: Frame, rect: Rect, pixels: Pixels, moves: np.ndarray, plane: np.ndarray, opaque: int
) -> None:
    """Where the alpha `plane` changes, pixels are erased and painted anew, so no hidden colour shows."""
    source = Rect.around(np.array(rect), np.abs(moves).max() + 2).within(frame.width, frame.height)
    points = pixel_centres(rect.relative_to(source)) + moves
    alpha, moved = plane[rect.slices], np.minimum(remap(plane[source.slices], points, cubic=True), opaque)
    if (changed := moved != alpha).any():
        shown = np.where(changed[..., None], pixels, frame.read(rect))
        alpha[changed] = 0
        frame.write(rect, shown, changed * moved / np.float32(opaque))
