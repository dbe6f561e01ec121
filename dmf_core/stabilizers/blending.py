"""Moves an estimate towards a new measurement: slowly through noise, at once through real change."""

import math

import cv2
import numpy as np

from dmf_core.face import KEY_POINTS, head
from dmf_core.interfaces import MotionWarp
from dmf_core.layer import Layer

# Differences of these sizes are change, not noise. The first two are in face widths.
HEAD_MOVE = 0.016
FEATURE_MOVE = 0.007
PROFILE_NOISE = (0.72, 0.87), (1, 5)  # sines of the yaw, and how many times as noisy the head's place is
LAYER_CHANGE = 0.06  # of the layer's own size
FEATURE_SECONDS = 0.125  # at most; flow carries the head, but not lips and lids
_USUAL_INTERVAL = 1 / 30
_WHOLE_SHARE = 0.97  # beyond it, what is left of the old layer is not worth a pass over both
_EARS = KEY_POINTS["left-ear"] + KEY_POINTS["right-ear"]

# An affine map of the head's own shape covers every shift, turn and zoom.
_HEAD = np.column_stack([head.POINTS, np.ones(len(head.POINTS))])
_FIT_HEAD = np.zeros(_HEAD.T.shape)
_FIT_HEAD[:, head.RIGID] = np.linalg.pinv(_HEAD[head.RIGID])
_HEAD_SPREAD = _HEAD[head.RIGID].T @ _HEAD[head.RIGID] / len(head.RIGID)


def gain(elapsed: float, time_constant: float, surprise: np.ndarray | float = 0.0) -> np.ndarray:
    """The share of the way to go. It depends on elapsed time, so that frame rates behave alike."""
    rate = 1 / time_constant + np.square(np.square(surprise)) / _USUAL_INTERVAL
    return -np.expm1(-max(elapsed, 1e-3) * rate)


def width_of(mesh: np.ndarray) -> float:
    """Nearly `Face.pose.scale`, without a fit."""
    return math.dist(mesh[_EARS[0]], mesh[_EARS[1]])


def blend_mesh(estimate: np.ndarray, mesh: np.ndarray, elapsed: float, time_constant: float) -> np.ndarray:
    """The head moves as one; lips and lids are judged point by point, so that a blink is not smoothed."""
    width, difference = width_of(mesh), mesh - estimate
    motion = _FIT_HEAD @ difference
    as_one = _HEAD @ motion
    features = difference - as_one
    head_surprise = math.sqrt(np.vdot(motion[:, :2], _HEAD_SPREAD @ motion[:, :2])) / (HEAD_MOVE * width)
    head_surprise /= np.interp(abs(estimate[_EARS[0], 2] - estimate[_EARS[1], 2]) / width, *PROFILE_NOISE)
    feature_surprise = np.hypot(features[:, :1], features[:, 1:2]) / (FEATURE_MOVE * width)
    head_gain = gain(elapsed, time_constant, head_surprise)
    feature_gain = gain(elapsed, min(time_constant / 2, FEATURE_SECONDS), feature_surprise)
    return estimate + head_gain * as_one + feature_gain * features


def layer_change(before: Layer, after: Layer) -> float:
    """Judged on every third row, which is finer than anything that a model draws."""
    return cv2.norm(before[::3], after[::3]) / (cv2.norm(after[::3]) + 1e-6)


def blend_layer(last: Layer, layer: Layer, elapsed: float, time_constant: float, warp: MotionWarp) -> Layer:
    if gain(elapsed, time_constant) > _WHOLE_SHARE:
        return layer
    estimate = warp(last)
    share = float(gain(elapsed, time_constant, layer_change(estimate, layer) / LAYER_CHANGE))
    if share > _WHOLE_SHARE:
        return layer
    return np.asarray(cv2.addWeighted(layer, share, estimate, 1 - share, 0), np.float32)
