"""Confines a warp to the person, so that straight lines behind them stay straight."""

from collections.abc import Sequence

import cv2
import numpy as np

from dmf_core.compositing import Element, Patch, sample_spacing
from dmf_core.face import Face, Mattes
from dmf_core.frame import Rect, pixel_centres, remap
from dmf_core.layer import DISPLACEMENT_UNIT
from dmf_plugins.seating.depth import ramp
from dmf_plugins.seating.grid import Grid

MARGIN, INSIDE = 0.02, (0.02, 0.3)  # face widths of blur, and shares after it; an outline must lie well within


def confined(element: Element, face: Face, mattes: Mattes, on_skin: Sequence[Patch]) -> Element:
    """The background that the person comes to cover is squeezed into their outline, so nothing tears."""
    assert element.displacement
    rect, values, _ = element.displacement
    step = sample_spacing(face)
    samples = Grid(Grid.over(rect, step).to_frame, values.shape[1::-1])
    person = np.maximum(samples.matte(mattes, "person"), samples.face_area(face))
    for paint in on_skin:
        person = np.maximum(person, samples.patch(paint)[..., 3] / np.float32(64))
    moves = cv2.transform(values, face.pose.screen_axes * (DISPLACEMENT_UNIT / step))
    moved = remap(person, cv2.add(pixel_centres(Rect(0, 0, *samples.size)), moves))
    side = 2 * round(MARGIN * face.pose.scale / step) + 1
    share = ramp(cv2.blur(np.maximum(person, moved), (side, side)), INSIDE)
    return element._replace(displacement=Patch(rect, cv2.multiply(values, cv2.merge([share, share]))))
