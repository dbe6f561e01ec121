"""The light that flames cast on the person, and on the wall behind."""

import cv2
import numpy as np

from dmf_core.compositing import Patch
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import Rect, enlarged, pixel_centres, remap
from dmf_core.interfaces import Sighting
from dmf_core.light import WHITE
from dmf_plugins.camera.flames import vignette
from dmf_plugins.camera.skin import seen_through

CELLS = 16  # in a face width
# In face widths: the sigmas of the light beside the flames and of that which reaches the face,
NEAR, FAR = 0.14, 0.55
BESIDE, BELOW, RIM = 0.1, 0.75, 0.4  # the margins round the paint, and the fade within them
# At two levels of the scene's own light: the most that is gained, and how much of it is taken from all
# channels, as a white balance would, lest the strongest clip.
LEVELS, GAINS, WHITE_BALANCE = (0.25, 0.9), (2.4, 0.8), (0.1, 0.5)
REACH = 4  # how soon that gain is reached near the flames
USUAL_AREA, FLICKER, FLICKER_RANGE = 0.91, 8, (0.5, 1.6)  # square face widths of flame, and a power of that
# Nothing is brighter than a white wall, so there the camera stops down and soot filters the light.
BRIGHT_WALL, STOPPING_DOWN, SOOT = (0.35, 0.75), 0.08, 0.5
UNIT = 100  # the tint that changes nothing


def flicker_of(paint: np.ndarray, spec: ChartSpec) -> float:
    """A factor round 1. It goes by the whole chart, since flames beyond the frame give light too."""
    left, top, right, bottom = spec.box
    area = paint[::8, ::8, 3].mean() / 255 * (right - left) * (bottom - top)
    return float(np.clip((area / USUAL_AREA) ** FLICKER, *FLICKER_RANGE))


def firelight(paint: Patch, flicker: float, sighting: Sighting) -> Patch:
    """A tint. It is worked out from the paint, so it has the flames' colour and fades with them."""
    frame, pose, mattes = sighting.frame, sighting.face.pose, sighting.face.mattes
    corners, step = np.reshape(paint.rect, (2, 2)), max(round(pose.scale / CELLS), 1)
    whole = Rect.around(np.vstack([corners, corners + BELOW * pose.screen_axes[:, 1]]), BESIDE * pose.scale)
    rect = whole.within(frame.width, frame.height)
    size = -(-rect.width // step), -(-rect.height // step)
    to_frame = np.column_stack([step * np.eye(2), rect[:2]])
    points = pixel_centres(Rect(0, 0, *size), to_frame)

    flames = remap(paint.values, points - np.array(paint.rect[:2], np.float32), outside=0) / np.float32(255)
    total = np.array(cv2.sumElems(flames)[:3], np.float32) + 1e-6
    hue, alpha = total / total.max(), flames[..., 3]
    near, far = (cv2.GaussianBlur(alpha, (0, 0), CELLS * sigma)[..., None] for sigma in (NEAR, FAR))
    gain, balance = (np.interp(sighting.light[WHITE].max(), LEVELS, each) for each in (GAINS, WHITE_BALANCE))
    gain *= flicker

    bright = np.interp(frame.view(to_frame, size).max(2, keepdims=True) / 255, BRIGHT_WALL, (0, 1))
    change = (near + far) * ((1 - bright) * gain * hue**2 - bright * (STOPPING_DOWN + SOOT * (1 - hue)))
    if mattes:
        person = seen_through(mattes.coarse("person"), mattes.to_frame, points)[..., None]
        change += person * (
            gain * np.tanh(REACH * (0.8 * far + 0.2 * near)) * (np.sqrt(hue) - balance) - change
        )
    x, y = points[0, :, 0], points[:, 0, 1]
    inside = np.minimum(x - whole.left, whole.right - x), np.minimum(y - whole.top, whole.bottom - y)
    change *= vignette(*((each - step) / (RIM * pose.scale) for each in inside))
    factors = cv2.convertScaleAbs(np.dstack([change.clip(-1), 0 * alpha]), alpha=UNIT, beta=UNIT)
    return Patch(rect, enlarged(factors, step, rect.width, rect.height), UNIT)
