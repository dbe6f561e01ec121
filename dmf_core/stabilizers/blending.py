"""Moves an estimate towards a new measurement: slowly through noise, at once through real change."""

import math

import cv2
import numpy as np

from dmf_core import head
from dmf_core.face import Face
from dmf_core.layer import Layer

# Differences of these sizes are change, not noise. The first two are in face widths.
HEAD_MOVE = 0.016
FEATURE_MOVE = 0.014
LAYER_CHANGE = 0.06  # of the layer's own size
_USUAL_INTERVAL = 1 / 30


def gain(elapsed: float, time_constant: float, surprise: np.ndarray | float = 0.0) -> np.ndarray:
    """The share of the way to go. It depends on elapsed time, so that frame rates behave alike."""
    return -np.expm1(-max(elapsed, 1e-3) * (1 / time_constant + np.power(surprise, 4) / _USUAL_INTERVAL))


def rigid_motion(points: np.ndarray, moves: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The 4 x n map from (x, y, z, 1) that best explains the points' moves; it covers turns and zooms."""
    weights = np.ones((len(points), 1)) if weights is None else weights[:, None]
    return np.linalg.lstsq(with_ones(points) * weights, moves * weights)[0]


def with_ones(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points, np.ones(len(points))])


def blend_mesh(estimate: np.ndarray, face: Face, elapsed: float, time_constant: float) -> np.ndarray:
    """The head moves as one; lips and lids are judged point by point, so that a blink is not smoothed."""
    width, difference = face.pose.scale, face.mesh - estimate
    as_one = with_ones(estimate) @ rigid_motion(estimate[head.RIGID], difference[head.RIGID])
    features = difference - as_one
    head_surprise = math.sqrt((as_one[head.RIGID, :2] ** 2).sum(1).mean()) / (HEAD_MOVE * width)
    feature_surprise = np.linalg.norm(features[:, :2], axis=1, keepdims=True) / (FEATURE_MOVE * width)
    head_gain = gain(elapsed, time_constant, head_surprise)
    return estimate + head_gain * as_one + gain(elapsed, time_constant / 2, feature_surprise) * features


def layer_change(before: Layer, after: Layer) -> float:
    return cv2.norm(before, after) / (cv2.norm(after) + 1e-6)


def blend_layer(estimate: Layer, layer: Layer, elapsed: float, time_constant: float) -> Layer:
    share = float(gain(elapsed, time_constant, layer_change(estimate, layer) / LAYER_CHANGE))
    return np.asarray(cv2.addWeighted(layer, share, estimate, 1 - share, 0), np.float32)
