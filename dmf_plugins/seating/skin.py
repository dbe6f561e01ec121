"""Says, for each place in a skin chart, how far hair, eyewear and headwear lie in front of it."""

from functools import lru_cache
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import head
from dmf_core.frame import Rect, pixel_centres
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.seating.depth import STEP, Shares, ramp
from dmf_plugins.seating.wearing import opacity_of

# Each pair is where a share begins to grow and where it is whole, in face widths on the template.
BELOW_SIDEBURNS, CHEEKS = (0.12, 0.25), (0.2, 0.35)
OFF_FACE = 0.3  # paint that reaches this far past the upper face is a thing worn on the hair
PAINTED = 0.3

_on_skin: WeakKeyDictionary[LoadedEffect, np.ndarray] = WeakKeyDictionary()


def skin_shares(effect: LoadedEffect, has_paint: bool, long_hair: np.ndarray) -> Shares:
    """Hair on the lower face is taken for a beard, and painted over, unless long hair hangs on that side."""
    upper, cheeks, _ = _zones(effect.painter.chart)
    hair = upper + np.tensordot(long_hair.astype(np.float32), cheeks, 1)
    on_skin = _without_props(effect) if has_paint else np.ones_like(hair)
    return {"hair": hair * on_skin, "eyewear": on_skin, "headwear": on_skin}


def _without_props(effect: LoadedEffect) -> np.ndarray:
    """One chart may hold both blush and a pair of ears."""
    if effect not in _on_skin:
        *_, off_face = _zones(effect.painter.chart)
        props = np.zeros(off_face.shape, np.uint8)
        if off_face.any() and not effect.painter.has_black_level:
            paint = (
                cv2.resize(opacity_of(effect), off_face.shape[::-1], interpolation=cv2.INTER_AREA) > PAINTED
            )
            islands = cv2.connectedComponents(paint.view(np.uint8))[1]
            props[np.isin(islands, islands[paint & off_face])] = 1
        _on_skin[effect] = ((cv2.dilate(props, np.ones((5, 5), np.uint8)) == 0) & ~off_face).astype(
            np.float32
        )
    return _on_skin[effect]


@lru_cache(64)
def _zones(spec: ChartSpec) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The upper face; the left and the right cheek below it; and what lies well beyond it."""
    low, high = np.reshape(spec.box, (2, 2))
    blocks = pixel_centres(Rect(0, 0, spec.size[0] // STEP, spec.size[1] // STEP))
    places = low + blocks * STEP / spec.size * (high - low)
    x, lower = places[..., 0], ramp(places[..., 1], BELOW_SIDEBURNS)
    oval = head.FLAT[head.OVAL]
    middle, radii = (oval.max(0) + oval.min(0)) / 2, np.ptp(oval, axis=0) / 2
    off_face = (np.linalg.norm((places - middle) / (radii + OFF_FACE), axis=2) > 1) & (lower == 0)
    return 1 - lower, np.array([lower * ramp(-x, CHEEKS), lower * ramp(x, CHEEKS)]), off_face
