"""Tells dark skin from dim light, by things on the person whose colour does not depend on the skin's.

A tone is the level that the skin would have in full light. Taking it for too dark only leaves paint as bright
as it was, so doubt always counts that way.
"""

import cv2
import numpy as np

from dmf_core.face import OUTLINES, Face
from dmf_core.frame import Frame, Rect, pixel_centres
from dmf_plugins.camera.skin import seen_through

DARKEST_TONE, LIGHTEST_TONE = 0.36, 0.68
EYE_WHITE = 0.42  # the lowest level that the whites of the eyes usually have in full light
HIDDEN_EYES = 0.25, 0.45  # their level over the skin's; darker ones are behind lenses, or in a shadow
OPEN_EYES = 0.025, 0.045  # face widths between the lids
SMALLEST_FACES = 25, 60  # pixels; on smaller ones the whites blend with the lids
WHITE_CLOTH = 0.8
SUNBEAM = 18  # pixels of the chest that may be brighter than the light on the rest allows

_EYES = [list(OUTLINES[name]) for name in ("left-eye", "right-eye")]
_CHEST, _CHEST_SIZE = np.array([[1 / 12, 0, -1], [0, 1 / 12, 0.95]]), (24, 8)  # a view, in face widths


def measure_tone(frame: Frame, face: Face, skin_level: float) -> tuple[float, float]:
    """The tone by the eyes, and how far it can be trusted."""
    eyes, scale = face.mesh[_EYES, :2], face.pose.scale
    rect = Rect.around(eyes, 1).within(frame.width, frame.height)
    if rect.empty:
        return DARKEST_TONE, 0.0
    # Points between the upper and the lower lid.
    upper, lower = eyes[:, 2:7], eyes[:, 14:9:-1]
    rows = np.stack([upper + share * (lower - upper) for share in (0.35, 0.55, 0.75)])
    points = np.concatenate([rows, (rows[:, :, 1:] + rows[:, :, :-1]) / 2], 2).reshape(3, -1, 2)
    pixels = seen_through(frame.read(rect), np.column_stack([np.eye(2), rect[:2]]), points)
    white = float(np.sort(pixels[..., 1:].max(2), axis=None)[-4]) / 255
    trust = (
        np.interp(white / skin_level, HIDDEN_EYES, (0, 1))
        * np.interp(np.linalg.norm(upper - lower, axis=2).max() / scale, OPEN_EYES, (0, 1))
        * np.interp(scale, SMALLEST_FACES, (0, 1))
    )
    if face.mattes:
        trust *= 1 - seen_through(face.mattes.coarse("eyewear"), face.mattes.to_frame, points).mean()
    tone = np.clip(skin_level * EYE_WHITE / (white + 1e-3), DARKEST_TONE, LIGHTEST_TONE)
    return float(tone), float(trust)


def light_on_clothes(frame: Frame, face: Face) -> float:
    """The least light in which the person's clothes could be as bright as they are."""
    if not face.mattes:
        return 0.0
    to_frame = face.pose.screen_axes @ _CHEST
    to_frame[:, 2] += face.pose.offset[:2]
    points = cv2.transform(pixel_centres(Rect(0, 0, *_CHEST_SIZE)), to_frame)
    person = seen_through(face.mattes.coarse("person"), face.mattes.to_frame, points)
    filmed = cv2.inRange(points, (0, 0), (frame.width, frame.height)) > 0
    levels = frame.view(to_frame, _CHEST_SIZE).max(2) * (cv2.erode(person, np.ones((3, 3))) > 0.9) * filmed
    return float(np.sort(levels, axis=None)[-SUNBEAM]) / 255 / WHITE_CLOTH
