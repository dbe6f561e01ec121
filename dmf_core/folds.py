"""Where a turned face hides its own skin, the map from frame to chart jumps. That must not show."""

import cv2
import numpy as np

RIM_START, RIM_WIDTH = 0.27, 0.012  # face widths: from the middle to beyond the nose's folds, and the fade's


def without_folds(places: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Takes places on the face template, sampled `spacing` face widths apart.

    Gives them with the jumps smoothed, and how far an effect fades out at each: at the far cheek's rim, where
    the mesh is least sure and an effect would end in a hard line.
    """
    pull = cv2.subtract(cv2.GaussianBlur(places, (5, 5), 0), places)
    jump = cv2.magnitude(*cv2.split(pull)) / spacing
    share = cv2.dilate(np.clip(jump - 0.5, 0, 1), None) * (jump < 0.2 / spacing)  # type: ignore[call-overload]
    smooth = cv2.add(places, cv2.multiply(cv2.merge([share, share]), pull))
    rim = np.clip(jump - 1.5, 0, 1) * (np.abs(places[..., 0] + pull[..., 0]) > RIM_START)
    width = max(RIM_WIDTH / spacing, 1)
    return smooth, np.minimum(cv2.GaussianBlur(rim, (0, 0), width) * np.float32(0.9 * width + 0.5), 1)
