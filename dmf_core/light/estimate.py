"""The scene's light, measured on the source so that the model can light what it draws."""

import math

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels

# A light is five numbers: the colour of white (sRGB), how colourful the footage is (0 to 1), and which
# side of the face is brighter (-1 left, 1 right).
WHITE, COLOURFULNESS, SIDE = slice(0, 3), slice(3, 4), slice(4, 5)
NEUTRAL = np.array([1, 1, 1, 1, 0], np.float32)
LUMA = np.array([0.299, 0.587, 0.114], np.float32)

_SKIN_CAST = np.array([0.205, -0.04, -0.165])  # log RGB of skin in white light, less its mean
_MAGENTA = np.array([1, -2, 1]) / 6**0.5
_MID_FACE = np.array([0, 0.2, 0])
_PATCH = 16
_PATCH_CORNERS = np.array([[-1, -0.3, -0.2], [1, -0.3, -0.2], [-1, 1.3, -0.2]]) / 3
_FLOOR = 0.01  # keeps black from having a cast
_BRIGHT_POWER = 6
_POWERS = (np.arange(256) / 255 + _FLOOR) ** _BRIGHT_POWER


def scene_of(frame: Frame) -> Pixels:
    """A thumbnail of the whole frame: enough to tell its light, or a cut."""
    return frame.thumbnail(min(64, frame.width), min(36, frame.height))


def measure_light(frame: Frame, face: Face, scene: Pixels) -> np.ndarray:
    """Both face and surroundings vote, so that neither dark skin nor a blue wall passes for the light."""
    corner, right, below = face.pose.place(_PATCH_CORNERS)
    to_frame = np.array([(right - corner) / _PATCH, (below - corner) / _PATCH, corner]).T[:2]
    skin = frame.view(to_frame, (_PATCH, _PATCH))

    skin_bright, around_bright = _bright(skin), _bright(scene)
    skin_level = float(skin_bright.max())
    lit = min(max(around_bright.max() / 0.78, skin_level / 0.75), 1)
    # In a bright scene, a face is taken to be in shade only if it is darker than dark skin is.
    level = math.sqrt(lit * min(1, skin_level / (0.55 - 0.18 * lit)))

    colourfulness = min(max((max(_chroma(skin), _chroma(scene)) / level - 0.015) / 0.07, 0), 1)
    skin_cast = _cast(skin_bright) - _SKIN_CAST
    agreed = np.sort([np.zeros(3), 2 * skin_cast, _cast(_bright_beside(face, frame, scene))], axis=0)[1]
    cast = colourfulness * (0.12 * skin_cast + 0.65 * agreed)
    cast -= 0.65 * (cast @ _MAGENTA) * _MAGENTA  # lamps run from blue to amber; pink is mostly skin

    halves = skin[:, : _PATCH // 2], skin[:, _PATCH // 2 :]
    left_half, right_half = (LUMA @ cv2.mean(half)[:3] / 255 + _FLOOR for half in halves)
    side = math.tanh(4 * (right_half - left_half) / (right_half + left_half))
    return np.array([*level * np.exp(cast - cast.max()), colourfulness, side], np.float32)


def _bright(pixels: Pixels) -> np.ndarray:
    """A mean that favours bright pixels; unlike a maximum, it moves smoothly from frame to frame."""
    return np.array(cv2.mean(cv2.LUT(pixels, _POWERS))[:3]) ** (1 / _BRIGHT_POWER)


def _bright_beside(face: Face, frame: Frame, scene: Pixels) -> np.ndarray:
    """`_bright` without the face, which in a close-up would vote twice."""
    (x, y, _), (rows, columns) = face.pose.place(_MID_FACE), scene.shape[:2]
    across = (np.arange(0.5, columns) * (frame.width / columns) - x) / face.pose.scale
    down = (np.arange(0.5, rows) * (frame.height / rows) - y) / face.pose.scale
    weights = np.clip(3 * (across**2 + 0.6 * down[:, None] ** 2) - 1, 0.001, 1).ravel()
    return (weights @ cv2.LUT(scene, _POWERS).reshape(-1, 3) / weights.sum()) ** (1 / _BRIGHT_POWER)


def _chroma(pixels: Pixels) -> float:
    """The root mean square of how far a pixel's highest channel is above its lowest."""
    red, green, blue = cv2.split(pixels)
    highest, lowest = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    return cv2.norm(highest, lowest) / math.sqrt(red.size) / 255


def _cast(colour: np.ndarray) -> np.ndarray:
    logs = np.log(colour)
    return logs - logs.sum() / 3
