"""Runs the encoder, which scripts/image_control trains.

The denoiser is given its mattes and nothing else of it, so a better encoder breaks no effect.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import SIDE, Window, sketch_of

WEIGHTS = Path(__file__).with_name("encoder-1.onnx")


def encode(window: Window, mirrored: bool = False) -> np.ndarray:
    """A plane of logits for each of `MATTES`. Any thread may call this.

    The mirror image gives a second opinion, which is turned back.
    """
    across = np.s_[..., :: -1 if mirrored else 1]
    planes = np.array([*cv2.split(window.pixels), sketch_of(window.mesh) * window.filmed])
    [quarters] = _session().run(["logits"], {"window": planes[across].astype(np.float32)[None]})
    logits = np.empty((len(MATTES), SIDE, SIDE), np.float32)
    for quarter in range(4):  # three times as fast as ONNX Runtime's DepthToSpace
        logits[across][:, quarter // 2 :: 2, quarter % 2 :: 2] = quarters[0, quarter::4]
    return logits


@cache
def _session() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other stages have the other cores
    return onnxruntime.InferenceSession(WEIGHTS.read_bytes(), options, ["CPUExecutionProvider"])
