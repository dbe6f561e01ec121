"""The scene's light, measured on the source so that the model can light what it draws."""

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels
from dmf_core.resample import view_of

# A light is five numbers: the colour of white (sRGB), how colourful the footage is (0 to 1), and which
# side of the face is brighter (-1 left, 1 right).
WHITE, COLOURFULNESS, SIDE = slice(0, 3), slice(3, 4), slice(4, 5)
NEUTRAL = np.array([1, 1, 1, 1, 0], np.float32)
LUMA = np.array([0.299, 0.587, 0.114], np.float32)

_SKIN_CAST = np.array([0.205, -0.04, -0.165])  # log RGB of skin in white light, less its mean
_PATCH = 16


def scene_of(frame: Frame) -> Pixels:
    """A thumbnail of the whole frame: enough to tell its light, or a cut."""
    return frame.thumbnail(min(64, frame.width), min(36, frame.height))


def measure_light(frame: Frame, face: Face, scene: Pixels) -> np.ndarray:
    """Both face and surroundings vote, so that neither dark skin nor a blue wall passes for the light."""
    corner, right, below = face.pose.place(np.array([[-1, -0.3, -0.2], [1, -0.3, -0.2], [-1, 1.3, -0.2]]) / 3)
    to_frame = np.column_stack([(right - corner) / _PATCH, (below - corner) / _PATCH, corner])[:2]
    skin = view_of(frame, to_frame, (_PATCH, _PATCH)).astype(np.float32) / 255 + 0.01
    around = scene.astype(np.float32) / 255 + 0.01

    skin_bright, around_bright = _bright(skin), _bright(around)
    skin_level = float(skin_bright.max())
    level = np.sqrt(
        np.clip(max(around_bright.max() / 0.7, skin_level / 0.75), 0, 1) * min(1, skin_level / 0.55)
    )

    chroma = max(float(np.sqrt(np.mean(np.ptp(pixels, axis=2) ** 2))) for pixels in (skin, around))
    colourfulness = np.clip((chroma / level - 0.015) / 0.07, 0, 1)
    skin_cast = _cast(skin_bright) - _SKIN_CAST
    agreed = np.median([np.zeros(3), 2 * skin_cast, _cast(around_bright)], axis=0)
    cast = colourfulness * (0.12 * skin_cast + 0.65 * agreed)

    left_half, right_half = (float(half.mean()) for half in np.hsplit(skin @ LUMA, 2))
    side = np.tanh(4 * (right_half - left_half) / (right_half + left_half))
    return np.array([*level * np.exp(cast - cast.max()), colourfulness, side], np.float32)


def _bright(pixels: np.ndarray) -> np.ndarray:
    """A mean that favours bright pixels; unlike a maximum, it moves smoothly from frame to frame."""
    return np.mean(pixels.reshape(-1, 3) ** 6, axis=0) ** (1 / 6)


def _cast(colour: np.ndarray) -> np.ndarray:
    return np.log(colour) - np.log(colour).mean()
