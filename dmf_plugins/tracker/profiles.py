"""Follows a head into profile, where the mesh slides off it but the detector still finds its key points.

They are points of the head, so the head's pose is linear in them. scripts/profiles learns that map.
"""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.face import Pose, head
from dmf_core.frame import Frame
from dmf_plugins.tracker.networks import (
    FITTING_DISTANCE,
    HOPELESS_LOGIT,
    INPUT_SIDE,
    SURE_LOGIT,
    Crop,
    Fit,
    fit_mesh,
    run_detector,
    run_mesh,
)

WEIGHTS = Path(__file__).with_name("profiles.npy")
ZOOM_OUT = 2.6  # the detector is surest of a profile with its shoulders
NEAR = 16  # pixels of its input; a face further from the middle is someone else's
# The mesh understates a turn by about this many degrees for each step that its logit is short of sure.
DEGREES_PER_LOGIT = 2
TURNED_DEGREES, SLID_DEGREES = (
    45,
    75,
)  # by that measure, where the detector is asked and where the mesh is off
HANDOVER_DEGREES = (50, 68)  # of the detector's yaw
STEEPEST_YAW = math.radians(78)  # shells are taught this far; adapters are told of 66 at most
LEAST_LOGIT = -0.7  # of the detector
AS_MESH_LOGIT = (-0.7, 0.4, 3.0), (0.0, 3.0, 10.0)  # the detector's, and what it is worth


class KeyPoints(NamedTuple):
    side: int  # 1 if the head looks left in the picture, else 0
    features: np.ndarray  # the detector's pairs from the middle of its input, and a constant
    logit: float
    to_frame: np.ndarray  # 2x3, from those units

    def pose(self, weights: np.ndarray) -> Pose:
        """`weights` gives, for each side, the 2x4 affine map from head space."""
        affine = self.to_frame[:, :2] @ (self.features @ weights[self.side]).reshape(2, 4)
        left, scales, right = np.linalg.svd(affine[:, :3], full_matrices=False)
        across, down = left @ right
        rotation = np.array([across, down, np.cross(across, down)])
        pose = Pose(rotation, float(scales.mean()), np.append(affine[:, 3] + self.to_frame[:, 2], 0))
        excess = pose.yaw - np.clip(pose.yaw, -STEEPEST_YAW, STEEPEST_YAW)
        return replace(pose, rotation=rotation @ Pose.turned(-excess, 0).rotation)


def fit_head(frame: Frame, crop: Crop, within: float = FITTING_DISTANCE) -> Fit:
    """`fit_mesh` at any yaw."""
    return fit_mesh(frame, crop, within, _run_both)


def key_points(frame: Frame, crop: Crop) -> KeyPoints | None:
    """Of the face in the middle of the crop. All cells that see it vote, which keeps them steady."""
    wide = replace(crop, side=ZOOM_OUT * crop.side)
    logits, pairs = run_detector(frame.view(wide.to_frame, (INPUT_SIDE, INPUT_SIDE)))
    cells = np.flatnonzero(logits > LEAST_LOGIT - 1)
    cells = cells[np.linalg.norm(pairs[cells, 1] - INPUT_SIDE / 2, axis=1) < NEAR]
    if not len(cells) or (logit := float(logits[cells].max())) < LEAST_LOGIT:
        return None
    mean = np.average(pairs[cells], 0, (logits[cells] - LEAST_LOGIT + 1) ** 2) / INPUT_SIDE - 0.5
    nose, ears = mean[4, 0], mean[6:, 0].mean()
    to_frame = np.column_stack([wide.to_frame[:, :2] * INPUT_SIDE, crop.centre])
    return KeyPoints(int(nose < ears), np.append(mean, 1), logit, to_frame)


def _run_both(frame: Frame, crop: Crop) -> Fit:
    fit = run_mesh(frame, crop)
    doubt = max(SURE_LOGIT - fit.logit, 0)
    turn = abs(math.degrees(fit.pose.yaw)) + DEGREES_PER_LOGIT * doubt
    if turn < TURNED_DEGREES:
        return fit
    if not (points := key_points(frame, crop)):
        return replace(fit, logit=min(fit.logit, HOPELESS_LOGIT - 1)) if turn > SLID_DEGREES else fit
    pose = points.pose(_weights())
    # An unsure mesh hands over sooner.
    share = float(np.interp(abs(math.degrees(pose.yaw)) + min(doubt, SURE_LOGIT), HANDOVER_DEGREES, (0, 1)))
    if not share:
        return fit
    mesh = fit.mesh + share * (pose.place(head.POINTS) + np.array([0, 0, fit.pose.offset[2]]) - fit.mesh)
    logit = fit.logit + share * (float(np.interp(points.logit, *AS_MESH_LOGIT)) - fit.logit)
    in_view = cv2.transform(mesh[None, :, :2], cv2.invertAffineTransform(crop.to_frame))[0]
    return Fit(mesh, logit, fit.view, in_view.astype(np.float32), share)


@cache
def _weights() -> np.ndarray:
    return np.load(WEIGHTS)
