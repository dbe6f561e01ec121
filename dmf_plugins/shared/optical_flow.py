"""Dense optical flow between two small grey views."""

import cv2
import numpy as np

from dmf_core.frame import Rect, pixel_centres


def flow_origins(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where each pixel of `after` was in `before`, for `remap`."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    moves = flow.calc(after, before, None)  # type: ignore[call-overload]
    return moves + pixel_centres(Rect(0, 0, after.shape[1], after.shape[0]))
