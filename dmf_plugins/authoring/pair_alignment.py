"""Undoes what phones, apps and generators do to a whole after photo: its framing, sharpness and tone."""

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Pixels, Rect
from dmf_plugins.image_control.window import corners_of, moved
from dmf_plugins.shared.portraits import Portrait

LEAST_MOVE = 0.12  # pixels; less is not worth resampling for
LEAST_AGREEING = 12  # corners
SAME_LEVELS = 3.0  # a place that differs by more has been edited
THUMBNAIL = (128, 128)


def face_area(face: Face, shape: tuple[int, ...], margin: float = 0.0) -> np.ndarray:
    """True on a face, and for `margin` face widths round it."""
    hull = cv2.convexHull(face.mesh[:, :2].round().astype(np.int32))
    area = cv2.fillConvexPoly(np.zeros(shape[:2], np.uint8), hull, (1,))
    return cv2.polylines(area, [hull], True, (1,), 1 + round(2 * margin * face.pose.scale)).view(bool)


def reframed(before: Portrait, after: Pixels) -> tuple[Portrait, Pixels]:
    """The after moved onto the before, and both cut to what they share."""
    if (affine := _framing(before, after)) is None:
        return before, after
    size, flags = after.shape[1::-1], cv2.INTER_LANCZOS4 | cv2.WARP_INVERSE_MAP
    after = np.asarray(
        cv2.warpAffine(after, affine, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8
    )
    x, y = (
        np.sort(moved(corners_of(*size), cv2.invertAffineTransform(affine)), 0).round().astype(int).T.tolist()
    )
    shared = Rect(x[1], y[1], x[2], y[2]).within(*size)
    face = Face(before.face.mesh - (shared.left, shared.top, 0))
    return Portrait(before.person, before.pixels[shared.slices], face), after[shared.slices]


def _framing(before: Portrait, after: Pixels) -> np.ndarray | None:
    """The map from before to after that most corners agree on. None if they stay, or if too few agree."""
    width = before.face.pose.scale
    first, second = (_detail(pixels, width) for pixels in (before.pixels, after))
    corners = cv2.goodFeaturesToTrack(first, 500, 0.005, width / 16)
    if corners is None:
        return None
    places, found, _ = cv2.calcOpticalFlowPyrLK(first, second, corners, corners.copy(), maxLevel=4)
    corners, places = corners[found > 0], places[found > 0]
    if len(corners) < LEAST_AGREEING or np.mean(np.abs(places - corners).max(1) < LEAST_MOVE) > 0.3:
        return None
    affine, agrees = cv2.estimateAffine2D(corners, places, ransacReprojThreshold=0.4)
    if affine is None or agrees.sum() < max(LEAST_AGREEING, len(corners) / 4):
        return None
    return affine if LEAST_MOVE < np.abs(moved(corners, affine) - corners).mean() < width else None


def evened(wanted: Pixels, after: Pixels, face: Face) -> Pixels:
    """The after with the tone and sharpness of `wanted`, going by what was not edited beside the face."""
    beside = cv2.resize((~face_area(face, after.shape, 0.08)).astype(np.float32), THUMBNAIL).ravel()
    target, given = (
        cv2.resize(p, THUMBNAIL, interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(int)
        for p in (wanted, after)
    )
    levels = np.arange(256) / 128 - 1
    terms = np.column_stack([np.ones(256), levels, levels**2])
    gaps, weights = target - given.astype(float), beside
    change = np.zeros((256, 3))
    for patience in (8, 4, 2, 1, 1, 1):
        misses = ((gaps - np.take_along_axis(change, given, 0)) ** 2).mean(1)
        weights = beside / (1 + misses / (patience * SAME_LEVELS) ** 2) ** 2
        ridge = np.diag([1e-3, 3e-3, 1e-2]) * (
            weights.sum() + 100
        )  # for levels that nothing beside the face has
        for channel in range(3):
            known = terms[given[:, channel]]
            weighted = known.T * weights
            change[:, channel] = terms @ np.linalg.solve(
                weighted @ known + ridge, weighted @ gaps[:, channel]
            )
    toned = cv2.LUT(after, (np.arange(256)[:, None] + change).astype(np.float32)[None])
    unedited = cv2.erode(weights.reshape(THUMBNAIL).astype(np.float32), np.ones((3, 3), np.uint8))
    return (
        _as_sharp(wanted, toned, cv2.resize(unedited, after.shape[1::-1]))
        .clip(0, 255)
        .round()
        .astype(np.uint8)
    )


def _as_sharp(wanted: Pixels, after: np.ndarray, weights: np.ndarray) -> np.ndarray:
    own, theirs = (p - cv2.GaussianBlur(p, (0, 0), 1.0) for p in (after, wanted.astype(np.float32)))
    weighted = theirs[..., 1] * weights
    kept = (np.vdot(weighted, own[..., 1]) + 1e3) / (np.vdot(weighted, theirs[..., 1]) + 1e3)
    return after + own * np.float32(1 / np.clip(kept, 0.6, 2) - 1)


def _detail(pixels: Pixels, face_width: float) -> np.ndarray:
    """Free of tone, which would mislead optical flow."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    broad = cv2.blur(grey, (2 * round(face_width / 6) + 1,) * 2)
    return cv2.convertScaleAbs((2 * (grey - broad) + 128).clip(0, 255))
