"""Finds how an effect is worn, from where it has paint on a head that faces the camera."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from dmf_core.charts import place_atlas
from dmf_core.face import Face, head
from dmf_core.frame import Rect, pixel_centres, remap
from dmf_core.layer import ALPHA
from dmf_core.pipeline import LoadedEffect
from dmf_plugins.camera.frontal import frontal_paint
from dmf_plugins.seating.hairdo import BALD, MIDDLE

DETAIL, REACH = 32, 2  # samples in a face width, and face widths to each side
HAIRLINE, CROWN = -0.4, -0.5
COVERED, STRAY = 0.9, 0.02  # shares of the crown, and of the face
FARTHEST_PERCH = 1.3  # face widths from the middle of the head

_VIEW = Rect(*(DETAIL * REACH * side for side in (-1, -1, 1, 1)))
_PLACES = pixel_centres(_VIEW) / DETAIL
_CROWN = (np.linalg.norm(_PLACES - MIDDLE[:2], axis=2) < BALD - 0.03) & (_PLACES[..., 1] < CROWN)
_FEATURES = (np.abs(_PLACES - (0, 0.35)) < (0.35, 0.4)).all(2)  # from the eyes to the chin

_worn: WeakKeyDictionary[LoadedEffect, "Wearing"] = WeakKeyDictionary()


class Wearing(NamedTuple):
    is_hat: bool = False  # it covers the crown
    perch: np.ndarray | None = None  # else, if it lies on the hair, its middle in head space


def opacity_of(effect: LoadedEffect) -> np.ndarray:
    """In its chart, from the front."""
    return frontal_paint(effect)[..., ALPHA.start].copy()


def wearing_of(effect: LoadedEffect) -> Wearing:
    if effect not in _worn:
        _worn[effect] = _measure(effect)
    return _worn[effect]


def _measure(effect: LoadedEffect) -> Wearing:
    spec = effect.painter.chart
    chart = place_atlas(spec, Face(head.POINTS * DETAIL)).paint
    # What is on the skin, or is made from the footage's own pixels, must stay in register with them.
    if spec.anchor == "skin" or spec.matte or effect.painter.has_black_level:
        return Wearing()
    if chart.frame_points(8)[..., 1].min() > CROWN * DETAIL:
        return Wearing()
    paint = remap(opacity_of(effect), chart.chart_points(_VIEW), outside=0)
    if paint[_FEATURES].mean() > STRAY or paint.sum() < 1:
        return Wearing()
    if paint[_CROWN].mean() > COVERED and not effect.period:  # a flame covers it only now and then
        return Wearing(is_hat=True)
    middle = np.append(np.tensordot(paint, _PLACES) / paint.sum(), chart.depth)
    is_perched = middle[1] < HAIRLINE and np.linalg.norm(middle - MIDDLE) < FARTHEST_PERCH
    return Wearing(perch=middle if is_perched else None)
