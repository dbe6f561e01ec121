"""What a lens does to flames, in their chart."""

import cv2
import numpy as np

from dmf_core.effects.manifest import ChartSpec
from dmf_core.layer import PAINT, Layer
from dmf_core.pipeline import LoadedEffect

BLOOM, BLOOM_WIDTH = 0.4, 0.085  # its strength, and its sigma in face widths
BLOOM_STEP, BLOOM_RIM = 8, 4  # chart pixels in a sample of it, and samples over which it fades at the border
STEEPENING = 2.5

_NEIGHBOURS = np.ones((3, 3), np.uint8)


def is_flame(effect: LoadedEffect) -> bool:
    colour = effect.choice.effect.manifest.colour
    return bool(colour and colour.kind == "flame" and not effect.painter.has_black_level)


def bloomed(layer: Layer, spec: ChartSpec) -> Layer:
    """With scattered light screened on."""
    paint, size = np.ascontiguousarray(layer[..., PAINT]), np.array(spec.size) // BLOOM_STEP
    sigma = BLOOM_WIDTH * size[0] / (spec.box[2] - spec.box[0])
    bloom = cv2.GaussianBlur(cv2.resize(paint, size.tolist(), interpolation=cv2.INTER_AREA), (0, 0), sigma)
    # It is of a deeper colour than the flame's core, which the sensor has clipped.
    bloom = np.asarray(BLOOM * bloom * bloom / (bloom[..., 3:] + 1e-3), np.float32)
    bloom *= vignette(*(np.minimum(np.arange(n), np.arange(n)[::-1]) / BLOOM_RIM for n in size))
    result = layer.copy()
    result[..., PAINT] += cv2.resize(bloom, spec.size) * (1 - paint)
    return result


def steepened(paint: np.ndarray) -> np.ndarray:
    """An unsharp mask that may not pass the neighbours' values, and so narrows edges without ringing."""
    paint = cv2.blur(paint, (1, 5))  # along the tongues, or the seams of the model's patches would stand out
    sharp = cv2.addWeighted(paint, 1 + STEEPENING, cv2.blur(paint, (5, 3)), -STEEPENING, 0)
    return cv2.min(cv2.max(sharp, cv2.erode(paint, _NEIGHBOURS)), cv2.dilate(paint, _NEIGHBOURS))


def vignette(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Takes how far inside its rim each column and row lies, from 0 at the border."""
    shares = np.outer(down.clip(0, 1), across.clip(0, 1)).astype(np.float32)[..., None]
    return shares * shares * (3 - 2 * shares)
