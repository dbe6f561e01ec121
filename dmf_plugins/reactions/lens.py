"""Sets a part in the eye, as a contact lens lies: under the lids, off the white, and beneath the glint."""

import cv2
import numpy as np

from dmf_core.compositing import Element
from dmf_core.frame import Frame, Rect, pixel_centres
from dmf_core.light import LUMA, WHITE
from dmf_plugins.reactions.hiding import inside, masked
from dmf_plugins.reactions.irises import Eye

# In radii of the iris.
LID_EDGE, LID_MARGIN, LID_SHADOW = 0.05, 0.06, 0.4
CORE = 0.75
SHUT = 0.35, 0.6  # the lids' gap, over which it fades in
# In levels of brightness.
USUAL_WHITE = 190
LEAST_CONTRAST = 130, 50  # within `CORE`, where only a glint is white, and on the rim
WHITE_FROM = 0.4, 0.8  # of the way from the iris's brightness to the white's
SHADOW = 0.6  # under the upper lid


def in_eye(element: Element, frame: Frame, eye: Eye, light: np.ndarray) -> Element:
    if not element.rect:
        return element
    rect = Rect.around(np.vstack([np.reshape(element.rect, (2, 2)), eye.lids])).within(
        frame.width, frame.height
    )
    across = eye.lids[8] - eye.lids[0]
    down = np.array([-across[1], across[0]]) * np.sign(across[0]) / (np.linalg.norm(across) + 1e-6)
    gap = float((eye.lids[12] - eye.lids[4]) @ down) / eye.radius
    opening = inside(eye.lids, rect, LID_EDGE * eye.radius)
    opening *= inside(eye.lids + down * LID_MARGIN * eye.radius, rect, LID_EDGE * eye.radius)

    brightness = frame.read(rect) @ LUMA.astype(np.float32)
    out = np.linalg.norm(pixel_centres(rect) - eye.iris, axis=2) / eye.radius
    iris, white = brightness[(opening > 0.5) & (out < 0.9)], brightness[(opening > 0.5) & (out > 1)]
    if not (iris.size and white.size):
        return Element()
    dark, bright = float(np.median(iris)), float(np.quantile(white, 0.8))
    paleness = (brightness - dark) / np.maximum(bright - dark, np.interp(out, (CORE, 1), LEAST_CONTRAST))
    shown = opening * np.interp(paleness, WHITE_FROM, (1, 0)) * np.interp(gap, SHUT, (0, 1))

    if paint := element.paint:
        # The white tells how much light reaches the eye, in a deep socket or behind dark glasses.
        lit = min(bright / (USUAL_WHITE * float(light[WHITE] @ LUMA) + 1), 1)
        clear = inside(eye.lids + down * LID_SHADOW * eye.radius, paint.rect, LID_SHADOW * eye.radius / 2)
        shade = lit * (1 - SHADOW * (1 - clear))
        paint.values[:] = cv2.multiply(
            paint.values, cv2.merge([shade] * 3 + [np.ones_like(shade)]), dtype=cv2.CV_8U
        )
    return masked(element, lambda part: shown[part.relative_to(rect).slices].astype(np.float32))
