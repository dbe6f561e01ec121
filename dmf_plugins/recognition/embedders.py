"""Turns a face into a vector of unit length; the product of two says how alike the people are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from dmf_core import DmfError
from dmf_core.frame import Pixels
from dmf_plugins.media.checks import check_input
from dmf_plugins.recognition.dlib_network import DlibNetwork

DLIB_WEIGHTS = Path(__file__).with_name("models") / "dlib_face_recognition_resnet_model_v1.dat"
DLIB_SIDE, DLIB_PADDING, ARCFACE_SIDE = 150, 0.25, 112
# Points of the mesh, and where each model expects their mean: dlib in its unpadded square, ArcFace in pixels.
DLIB_PLACES = {
    (33,): (0.1206, 0.2137),
    (133,): (0.3341, 0.2291),
    (362,): (0.6461, 0.2290),
    (263,): (0.8596, 0.2135),
    (2,): (0.4901, 0.6278),
}
ARCFACE_PLACES = {
    (33, 133): (38.29, 51.70),
    (362, 263): (73.53, 51.50),
    (4,): (56.03, 71.74),
    (61,): (41.55, 92.37),
    (291,): (70.73, 92.20),
}


@dataclass(frozen=True)
class Embedder:
    name: str
    network: Callable[[Pixels], np.ndarray]
    side: int
    points: Sequence[tuple[int, ...]]
    places: np.ndarray
    same_person: float  # the similarity below which two faces are taken for different people

    def alignment(self, mesh: np.ndarray) -> np.ndarray:
        """The 2x3 similarity from the network's input to the frame."""
        in_frame = np.array([mesh[list(group), :2].mean(0) for group in self.points]) @ (1, 1j)
        (turn, shift), *_ = np.linalg.lstsq(np.vander(self.places @ (1, 1j), 2), in_frame)
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])

    def embed(self, chip: Pixels) -> np.ndarray:
        """From a face that `alignment` has cut out."""
        vector = self.network(chip)
        return vector / max(np.linalg.norm(vector), 1e-12)


@cache
def dlib_embedder() -> Embedder:
    places = (np.array(list(DLIB_PLACES.values())) + DLIB_PADDING) / (1 + 2 * DLIB_PADDING) * DLIB_SIDE
    return Embedder("dlib", DlibNetwork(DLIB_WEIGHTS), DLIB_SIDE, list(DLIB_PLACES), places, same_person=0.91)


def arcface_embedder(path: Path) -> Embedder:
    """From an ONNX file that takes RGB of 112x112, from -1 to 1, as InsightFace's do."""

    def network(chip: Pixels) -> np.ndarray:
        model.setInput(cv2.dnn.blobFromImage(chip, 1 / 127.5, mean=(127.5,) * 3))
        return model.forward().ravel()

    check_input(path)
    logging = cv2.utils.logging
    level = logging.setLogLevel(logging.LOG_LEVEL_SILENT)
    try:
        model = cv2.dnn.readNetFromONNX(np.fromfile(path, np.uint8))
        network(np.zeros((ARCFACE_SIDE, ARCFACE_SIDE, 3), np.uint8))
    except cv2.error as error:
        raise DmfError(f"{path} is not an ONNX model that takes one RGB face of 112x112.") from error
    finally:
        logging.setLogLevel(level)
    places = np.array(list(ARCFACE_PLACES.values())) + 0.5
    return Embedder("arcface", network, ARCFACE_SIDE, list(ARCFACE_PLACES), places, same_person=0.3)
