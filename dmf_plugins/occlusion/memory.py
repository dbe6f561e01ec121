"""Steadies the network's answers: where the picture only moved, earlier answers move with it and count."""

import math

import cv2
import numpy as np

from dmf_core.frame import Rect
from dmf_core.resample import pixel_centres, sample
from dmf_plugins.occlusion.window import SIDE, Window

MEMORY_SECONDS = 0.12
MISMATCH = 0.2  # of the face's contrast; where the moved picture differs by more, the past says little

_CENTRES = pixel_centres(Rect(0, 0, SIDE, SIDE))


def steadied(odds: np.ndarray, window: Window, last_odds: np.ndarray, last: Window) -> np.ndarray:
    # A new one each time: DIS keeps buffers from earlier calls, which would tie faces together.
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    origins = _CENTRES + flow.calc(window.grey, last.grey, None)  # type: ignore[call-overload]
    difference = cv2.absdiff(sample(last.grey, origins), window.grey).astype(np.float32)
    contrast = float(cv2.meanStdDev(window.grey, mask=window.face_area.view(np.uint8))[1].item())
    mismatch = cv2.blur(difference, (7, 7)) / (2 + MISMATCH * contrast)
    kept = math.exp(-abs(window.time - last.time) / MEMORY_SECONDS) * np.exp(-(mismatch**2))
    return odds + kept * (sample(last_odds, origins) - odds)
