"""Measures how a head moved between two frames, by sparse optical flow."""

from dataclasses import dataclass

import cv2
import numpy as np

from dmf_core.face import Face, head
from dmf_core.frame import Frame
from dmf_core.interfaces import MotionWarp, no_motion

PATCH_SIDE = 112
PATCH_FACE_WIDTHS = 1.25
FOLLOWED_POINTS = 40
WINDOW = 16
OUTLIER_PIXELS = 0.4
TURN_DOUBT = 0.3
_CONVERGED = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02


def _spread_out(candidates: np.ndarray, count: int) -> np.ndarray:
    """Each next point is the farthest from those taken: the mesh's own crowd around the nose."""
    places = head.POINTS[candidates]
    distances, taken = np.linalg.norm(places[:, None] - places, axis=2), [0]
    while len(taken) < count:
        taken.append(int(distances[taken].min(0).argmax()))
    return candidates[taken]


FOLLOWED = _spread_out(head.RIGID[np.abs(head.POINTS[head.RIGID, 0]) < 0.42], FOLLOWED_POINTS)


@dataclass(frozen=True)
class Patch:
    """A grey view that moves with the face, so that the flow between two is small even in fast moves."""

    grey: np.ndarray
    origin: np.ndarray
    step: float

    @classmethod
    def of(cls, frame: Frame, face: Face) -> "Patch":
        step = PATCH_FACE_WIDTHS * face.pose.scale / PATCH_SIDE
        left, top = origin = face.pose.offset[:2] - step * PATCH_SIDE / 2
        view = frame.view(np.array([[step, 0, left], [0, step, top]]), (PATCH_SIDE, PATCH_SIDE))
        return cls(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), origin + step / 2, step)


def head_motion(before: Patch, after: Patch, mesh: np.ndarray) -> MotionWarp:
    """By Lucas-Kanade flow at points of the earlier mesh; those on a passing hand are outvoted."""
    points = mesh[FOLLOWED]
    start = ((points[:, :2] - before.origin) / before.step).astype(np.float32)
    end, found, _ = cv2.calcOpticalFlowPyrLK(
        before.grey, after.grey, start, start.copy(), winSize=(WINDOW,) * 2, maxLevel=1, criteria=_CONVERGED
    )
    if cv2.countNonZero(found) < len(found) / 4:
        return no_motion
    centre = points.sum(0) / len(points)
    moves = end * after.step + after.origin - points[:, :2]
    motion = _robust_fit((points - centre) / before.step, moves / before.step, found)
    # The picture shows two rows of the head's rotation; the third is their cross product.
    across, down = np.eye(3)[:2] + motion[:3].T
    depth = across[[1, 2, 0]] * down[[2, 0, 1]] - across[[2, 0, 1]] * down[[1, 2, 0]]
    turn = np.array([across, down, depth / np.sqrt((across @ across + down @ down) / 2)]).T
    shift = centre - centre @ turn + np.append(motion[3] * before.step, 0)
    return lambda old: old @ turn + shift


def _robust_fit(points: np.ndarray, moves: np.ndarray, found: np.ndarray) -> np.ndarray:
    """The 4x2 map from (x, y, z, 1) that best explains most of the moves."""
    known, weights = np.column_stack([points, np.ones(len(points))]), found
    for _ in range(3):
        motion = cv2.solve(known * weights, moves * weights, flags=cv2.DECOMP_SVD)[1]
        misses = known @ motion - moves
        weights = found / (1 + (misses * misses).sum(1, keepdims=True) / OUTLIER_PIXELS**2)
    # A face is shallow, so noise passes for a turn, and a hat's brim magnifies that. Keep what stands out.
    doubt = TURN_DOUBT * np.square(misses * weights).sum(0) / np.square(points[:, 2:] * weights).sum()
    motion[2] *= motion[2] ** 2 / (motion[2] ** 2 + doubt + 1e-12)
    return motion
