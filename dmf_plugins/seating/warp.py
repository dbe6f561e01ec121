"""Confines a warp to the person, so that straight lines behind them stay straight."""

from collections.abc import Sequence

import cv2
import numpy as np

from dmf_core.compositing import Patch, sample_spacing
from dmf_core.face import Face, Mattes, head
from dmf_core.frame import Rect, pixel_centres, remap
from dmf_core.layer import DISPLACEMENT_UNIT
from dmf_plugins.seating.depth import ramp
from dmf_plugins.seating.grid import NEIGHBOURS, Grid, cell_side, rects_around

INSIDE = (0.3, 0.7)  # of the person's matte; a wider edge would show the background twice
NEAR_PERSON, WELL_INSIDE = (0.1, 0.35), (0.65, 0.9)  # of the coarse matte
UNSEEN = 0.5  # pixels of movement, for which an outline is not worth refining
UNCOVERED = (0.15, 0.4)
SLIMMING = 0.02  # face widths


def slims(warp: Patch, face: Face) -> bool:
    """Whether it pulls the face's outline in. Nothing but the bent background can fill what that uncovers."""
    oval = face.mesh[head.OVAL, :2]
    outward = (oval - oval.mean(0)) @ face.pose.screen_axes
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
    fetched = remap(warp.values, oval[None] - warp.rect[:2], 0, scale=1 / sample_spacing(face))[0]
    return bool((fetched * outward).sum(1).max() * DISPLACEMENT_UNIT > SLIMMING)


def subject_of(warp: Patch, face: Face, mattes: Mattes, on_skin: Sequence[Patch]) -> Patch:
    """The matte of what is to move over a background that stays."""
    step, spacing = cell_side(face), sample_spacing(face)
    cells = Grid.over(warp.rect, step)
    displacement = cells.sample(warp.values, Grid.over(warp.rect, spacing).to_frame)
    moves = cv2.transform(displacement, face.pose.screen_axes * (DISPLACEMENT_UNIT / step))
    person = cells.matte(mattes, "person")
    sure = cv2.erode(cells.face_area(face), NEIGHBOURS).astype(np.float32)
    for paint in on_skin:
        sure = np.maximum(sure, cv2.dilate(cells.drawn(paint), NEIGHBOURS) / np.float32(255))
    sure = np.maximum(sure, _uncovered(np.maximum(person, sure), moves))

    subject = Grid.over(warp.rect).sample(np.maximum(ramp(person, INSIDE), sure), cells.to_frame)
    is_outline = (person > NEAR_PERSON[0]) & (np.maximum(person, sure) < WELL_INSIDE[1])
    is_moved = cv2.magnitude(*cv2.split(moves)) * step > UNSEEN
    # Colour alone would take a dark line for hair, and a highlight for the wall.
    bounds = np.maximum(sure, ramp(person, WELL_INSIDE)), ramp(person, NEAR_PERSON)
    for part in rects_around(is_outline & is_moved, warp.rect, step):
        least, most = (Grid.over(part).sample(bound, cells.to_frame) for bound in bounds)
        refined = np.minimum(ramp(mattes.over("person", part), INSIDE), most)
        subject[part.relative_to(warp.rect).slices] = np.maximum(refined, least)
    return Patch(warp.rect, subject)


def _uncovered(person: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """The background that the warp brings to where the person was, as above a lowered shoulder."""
    landing = remap(person, cv2.subtract(pixel_centres(Rect(0, 0, *person.shape[::-1])), moves))
    return cv2.dilate(ramp(landing - person, UNCOVERED), NEIGHBOURS)
