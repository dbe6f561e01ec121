"""From the encoder's logits to a mask: which regions to keep, and their soft edges."""

import cv2
import numpy as np

from dmf_core.frame import Rect, warp
from dmf_core.occlusion import Occlusion
from dmf_plugins.image_control.window import SIDE, Window, corners_of, moved
from dmf_plugins.mattes.edges import SLOPE, coefficients, matte_of
from dmf_plugins.mattes.following import SURE

SHOWN, HIDDEN = -1.4, 0.2  # logits; paint on a finger looks worse than a bare rim beside it
CONVINCING = 2.0
# In the window's pixels, of which a fingertip covers about 40.
MIN_CONVINCING, MIN_ON_FACE, MIN_FOLLOWED = 50, 10, 34
MAX_MASK_SIDE = 320
RIM = 6  # pixels of the window, over which the mask fades out

_OUTLINE = np.ones((5, 5), np.uint8)


def kept_regions(logits: np.ndarray, window: Window, before: np.ndarray | None) -> np.ndarray | None:
    """The regions that convince and lie over the face, and those that go on from the ones `before`."""
    count, labels = cv2.connectedComponents((logits > SHOWN).view(np.uint8))

    def pixels(where: np.ndarray) -> np.ndarray:
        return np.bincount(labels[where], minlength=count)

    # The mesh overshoots a turned face, so what lies behind it seems to touch its outline.
    inner_face = cv2.erode(window.face_area.view(np.uint8), _OUTLINE).view(bool)
    sure = logits > CONVINCING
    kept = (pixels(sure) >= MIN_CONVINCING) & (pixels(sure & inner_face) >= MIN_ON_FACE)
    if before is not None:
        kept |= pixels(before & (logits > 0)) >= MIN_FOLLOWED
    return kept[labels.astype(np.intp)] if kept.any() else None


def occlusion_of(logits: np.ndarray, regions: np.ndarray, window: Window) -> Occlusion:
    """The logits are enlarged before they are cut, which gives edges finer than the window's pixels."""
    logits = np.where(regions | (logits <= SHOWN), logits, np.float32(-SURE))
    # The encoder rounds corners off. Where a thing's colour goes on past its outline, so does the mask.
    middle = (SHOWN + HIDDEN) / 2
    guided = matte_of(coefficients(logits - middle, window.pixels), window.pixels)
    logits = np.where(guided > 0.5, np.maximum(logits, middle + (guided - 0.5) / SLOPE), logits)
    inward = np.minimum(np.arange(SIDE), np.arange(SIDE)[::-1]).astype(np.float32)
    logits = np.minimum(logits, SHOWN + (HIDDEN - SHOWN) * np.minimum.outer(inward, inward) / RIM)
    left, top, width, height = cv2.boundingRect(regions.view(np.uint8))
    rect = Rect.around(moved(corners_of(width + 4, height + 4) + np.array([left, top]) - 2, window.to_frame))
    zoom = min(1, MAX_MASK_SIDE / max(rect.width, rect.height))
    size = max(1, round(rect.width * zoom)), max(1, round(rect.height * zoom))
    mask_to_frame = np.array(
        [[rect.width / size[0], 0, rect.left], [0, rect.height / size[1], rect.top], [0, 0, 1]]
    )
    enlarged = warp(logits, cv2.invertAffineTransform(window.to_frame) @ mask_to_frame, size)
    return Occlusion(rect, ((enlarged - SHOWN) / (HIDDEN - SHOWN)).clip(0, 1))
