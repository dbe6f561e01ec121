"""Shows a person's mattes as colours over the picture."""

import numpy as np

from dmf_core.face import Face, MatteName
from dmf_core.frame import Frame, Pixels, Rect, warp_part
from dmf_plugins.image_control.window import CENTRE, SPAN
from dmf_plugins.mattes.segmenter import window_mattes

OPACITY = 0.6
# Later ones lie on top.
COLOURS: dict[MatteName, tuple[str, tuple[int, int, int]]] = {
    "person": ("blue", (40, 80, 255)),
    "skin": ("yellow", (255, 210, 0)),
    "hair": ("magenta", (255, 0, 200)),
    "headwear": ("green", (0, 220, 0)),
    "eyewear": ("cyan", (0, 255, 255)),
    "front": ("red", (255, 0, 0)),
}
LEGEND = ", ".join(f"{name} {word}" for name, (word, _) in COLOURS.items())


def matte_portrait(frame: Frame, face: Face, side: int) -> Pixels:
    """The encoder's window, `side` pixels wide."""
    mattes = window_mattes(frame, face)

    def coloured(rect: Rect) -> Pixels:
        pixels = frame.read(rect)
        shown = pixels.astype(np.float32)
        for name, (_, colour) in COLOURS.items():
            tinted = pixels * np.float32(1 - OPACITY) + np.float32(OPACITY) * np.array(colour, np.float32)
            shown += mattes.over(name, rect)[..., None] * (tinted - shown)
        return shown.round().astype(np.uint8)

    return warp_part(
        coloured, (frame.width, frame.height), face.pose.square(CENTRE, SPAN, side), (side, side)
    )
