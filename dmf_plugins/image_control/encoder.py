"""Runs the frozen encoder, which scripts/image_control trains."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import onnxruntime

from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import SIDE, Window, sketch_of

WEIGHTS = Path(__file__).with_name("encoder-1.onnx")


class Encoding(NamedTuple):
    logits: np.ndarray  # a plane of the window's size for each of `MATTES`
    features: np.ndarray  # `FEATURES` planes, `FEATURE_STEP` times coarser


def encode(window: Window, mirrored: bool = False) -> Encoding:
    """The mirror image gives a second opinion, which is turned back. Any thread may call this."""
    across = np.s_[..., :: -1 if mirrored else 1]
    planes = np.array([*cv2.split(window.pixels), sketch_of(window.mesh) * window.filmed])
    quarters, features = _session().run(None, {"window": planes[across].astype(np.float32)[None]})
    logits = np.empty((len(MATTES), SIDE, SIDE), np.float32)
    for quarter in range(4):  # three times as fast as ONNX Runtime's DepthToSpace
        logits[across][:, quarter // 2 :: 2, quarter % 2 :: 2] = quarters[0, quarter::4]
    return Encoding(logits, features[0][across])


@cache
def _session() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other stages have the other cores
    return onnxruntime.InferenceSession(WEIGHTS.read_bytes(), options, ["CPUExecutionProvider"])
