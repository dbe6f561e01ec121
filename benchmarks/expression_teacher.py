"""MediaPipe's face landmarker and blendshape model, which judge our triggers and irises."""

from typing import NamedTuple

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from dmf_core.face import OUTLINES
from dmf_plugins.tracker.networks import INPUT_SIDE, Crop

SIDE = 256
# The blendshape model reads the outlines, the irises and these points, in the order of their numbers.
POINTS = sorted({*sum(OUTLINES.values(), ()), 1, 4, 5, 6, 7, 8, 168, 195, 197, *range(468, 478)})
# For each trigger, the blendshapes whose mean stands for it.
SHAPES = {"mouth-open": (25,), "blink": (9, 10), "smile": (44, 45), "brows-raised": (3, 4, 5)}
IRISES = [468, 473]


class Label(NamedTuple):
    weights: dict[str, float]
    points: np.ndarray  # 478 x 2, in the frame


class Teacher:
    def __init__(self, folder):
        self._landmarks, self._blendshapes = (
            Interpreter(str(folder / f"face_{name}.tflite"), num_threads=1)
            for name in ("landmarks_detector", "blendshapes")
        )
        self._landmarks.allocate_tensors()
        self._blendshapes.allocate_tensors()

    def label(self, frame, face):
        to_frame = Crop.around(face.mesh).to_frame * (INPUT_SIDE / SIDE, INPUT_SIDE / SIDE, 1)
        in_view = _run(self._landmarks, frame.view(to_frame, (SIDE, SIDE)) / np.float32(255))
        points = cv2.transform(in_view.reshape(1, -1, 3)[..., :2].copy(), to_frame)[0]
        weights = _run(self._blendshapes, points[POINTS]).ravel()
        return Label({name: float(weights[list(rows)].mean()) for name, rows in SHAPES.items()}, points)


def _run(model, values):
    model.set_tensor(model.get_input_details()[0]["index"], values[None])
    model.invoke()
    return model.get_tensor(model.get_output_details()[0]["index"])
