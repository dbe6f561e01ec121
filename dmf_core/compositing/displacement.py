"""Warps the picture beneath a layer."""

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import (
    Frame,
    Pixels,
    Rect,
    enlarged,
    mix_in,
    pixel_centres,
    read_around,
    remap,
    remap_cubic,
)
from dmf_core.layer import DISPLACEMENT_UNIT
from dmf_core.occlusion import Occlusion

SEAM_BLUR = 0.02  # face widths; a turned cheek hides part of the skin chart, which would tear a warp
DISPLACEMENT_DETAIL = 100  # samples of a warp in a face width; it is smooth
_STILL = 0.001  # pixels; a shorter move changes no level


def sample_spacing(face: Face) -> int:
    return 2 * int(face.pose.scale / DISPLACEMENT_DETAIL / 2) + 1  # odd, so that a sample lies mid-block


def eased_near(occlusion: Occlusion, rect: Rect, face: Face, warp: np.ndarray) -> np.ndarray:
    """`warp` has a value for each block. None is longer than half its distance from what is hidden."""
    step = sample_spacing(face)
    hidden = cv2.resize(occlusion.over(rect), warp.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    distances = cv2.distanceTransform((hidden < 0.5).view(np.uint8), cv2.DIST_L2, 3).clip(
        max=sum(hidden.shape)
    )
    room = (
        np.maximum((distances - 1) * step - 2 * SEAM_BLUR * face.pose.scale, 0) / 2
    )  # the blur spreads the warp
    lengths = cv2.magnitude(*cv2.split(warp)) * (DISPLACEMENT_UNIT * face.pose.scale)
    return warp * np.minimum(room / (lengths + 1e-6), 1)[..., None]


def displaced(frame: Frame, rect: Rect, face: Face, warp: np.ndarray, subject: np.ndarray | None) -> Pixels:
    """`warp` has a value for each pixel, or for each block of them. The alpha moves at once."""
    step = 1 if warp.shape[:2] == (rect.height, rect.width) else sample_spacing(face)
    side = 2 * round(SEAM_BLUR * face.pose.scale / step) + 1
    smooth = cv2.blur(cv2.blur(warp, (side, side)), (side, side))
    moves = cv2.transform(smooth, face.pose.screen_axes * DISPLACEMENT_UNIT)
    farthest = cv2.norm(moves, cv2.NORM_INF)
    pixels, origin = read_around(frame, np.reshape(rect, (2, 2)) + np.array([[-farthest], [farthest]]))
    moves = enlarged(moves, step, rect.width, rect.height)
    inner = rect.relative_to(Rect(int(origin[0]), int(origin[1]), 0, 0))
    points = cv2.add(pixel_centres(Rect(0, 0, rect.width, rect.height)), moves)
    wanted = cv2.bitwise_not(cv2.inRange(moves, (-_STILL,) * 2, (_STILL,) * 2))
    if (share := None if subject is None else remap(subject, points)) is not None:
        wanted = cv2.copyTo(wanted, (share > 0).view(np.uint8))
    source = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    remap_cubic(values := source[inner.slices].copy(), wanted, source, points, origin=inner[:2])
    moved = np.asarray(cv2.cvtColor(values, cv2.COLOR_RGBA2RGB), np.uint8)
    if share is not None:
        mix_in(moved, pixels[inner.slices], 1 - share)
    frame.displace_alpha(rect, moved, moves)
    return moved
