"""Where a turned face hides its own skin, the map from frame to chart jumps. That must not show."""

import cv2
import numpy as np

RIM_START, RIM_WIDTH = 0.27, 0.012  # face widths: from the middle to beyond the nose's folds, and the fade's
WIDEST_OPENING = 0.15  # of an eye or the mouth on the template


def without_folds(places: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Takes places on the face template, sampled `spacing` face widths apart.

    Gives them with the jumps smoothed, and how far an effect fades out at each: at the far cheek's rim, where
    the mesh is least sure and an effect would end in a hard line.
    """
    pull = cv2.subtract(cv2.GaussianBlur(places, (5, 5), 0), places)
    jump = np.abs(pull[..., 0]) / spacing  # one from top to bottom is a shut mouth or eye, and must stay
    share = cv2.dilate(np.clip(jump - 0.5, 0, 1), None) * (jump < 0.2 / spacing)  # type: ignore[call-overload]
    smooth = cv2.add(places, cv2.multiply(cv2.merge([share, share]), pull))
    rim = np.clip(jump - 1.5, 0, 1) * (np.abs(places[..., 0] + pull[..., 0]) > RIM_START)
    width = max(RIM_WIDTH / spacing, 1)
    return smooth, np.minimum(cv2.GaussianBlur(rim, (0, 0), width) * np.float32(0.9 * width + 0.5), 1)


def seams_in(places: np.ndarray, spacing: float) -> np.ndarray:
    """A mask of the samples beside shut lips or lids, where the places skip the opening between them."""
    skipped = cv2.Sobel(cv2.extractChannel(places, 1), -1, 0, 1, ksize=1, scale=1 / spacing)
    return cv2.dilate(cv2.inRange(skipped, (3.5,), (WIDEST_OPENING / spacing,)), np.ones((3, 3), np.uint8))
