"""Smooths the encoder's answers: where the picture only moved, earlier answers move with it and count."""

import cv2
import numpy as np

from dmf_core.frame import remap
from dmf_plugins.image_control.window import Window
from dmf_plugins.mattes.following import SURE
from dmf_plugins.shared.optical_flow import flow_origins

SURE_SECONDS, UNSURE_SECONDS = 0.04, 1.0  # how long the past lasts against a sure and an unsure answer
SURE_TO_HIDE = 1.5  # logits
MISMATCH = 0.2  # of the face's contrast; where the moved picture differs by more, the past says little


def smoothed(logits: np.ndarray, window: Window, last_logits: np.ndarray, last: Window) -> np.ndarray:
    origins = flow_origins(last.grey, window.grey)
    difference = cv2.absdiff(remap(last.grey, origins), window.grey).astype(np.float32)
    contrast = float(cv2.meanStdDev(window.grey, mask=window.face_area.view(np.uint8))[1].item())
    mismatch = cv2.blur(difference, (7, 7)) / (2 + MISMATCH * contrast)
    # A hand at rest may look much like a chin, so only a sure answer brings the effect back at once.
    warped = remap(last_logits, origins)
    sureness = np.where(logits > warped, logits / SURE_TO_HIDE, np.square(logits.clip(max=0) / SURE))
    rate = sureness.clip(0, 1) ** 2 / SURE_SECONDS + 1 / UNSURE_SECONDS
    kept = np.exp(-abs(window.time - last.time) * rate - mismatch**2)
    return logits + kept * (warped - logits)
