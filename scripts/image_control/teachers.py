"""MediaPipe's hair and selfie models, which label the training photos and judge the result."""

from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter


class Teachers:
    """Each answer is the mean over the picture and its mirror image, from 0 to 1, at the picture's size."""

    def __init__(self, hair_model: Path, selfie_model: Path) -> None:
        self._hair, self._selfie = (
            Interpreter(str(path), num_threads=1) for path in (hair_model, selfie_model)
        )
        self._hair.allocate_tensors()
        self._selfie.allocate_tensors()

    def hair(self, pixels: np.ndarray) -> np.ndarray:
        def answer(picture: np.ndarray) -> np.ndarray:
            logits = _run(self._hair, np.dstack([picture, np.zeros_like(picture[..., 0])]))
            return 0.5 + 0.5 * np.tanh((logits[..., 1] - logits[..., 0]) / 2)

        return _both_ways(answer, pixels, 512)

    def person(self, pixels: np.ndarray) -> np.ndarray:
        return _both_ways(lambda picture: _run(self._selfie, picture)[..., 0], pixels, 256)


def _both_ways(answer, pixels: np.ndarray, side: int) -> np.ndarray:
    shrinks = max(pixels.shape) > side
    picture = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
    picture = picture / np.float32(255)
    return cv2.resize((answer(picture) + answer(picture[:, ::-1])[:, ::-1]) / 2, pixels.shape[1::-1])


def _run(model: Interpreter, picture: np.ndarray) -> np.ndarray:
    model.set_tensor(model.get_input_details()[0]["index"], np.ascontiguousarray(picture[None]))
    model.invoke()
    return model.get_tensor(model.get_output_details()[0]["index"])[0]
