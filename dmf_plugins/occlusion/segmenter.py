"""Runs the network that scripts/occlusion trains."""

import cv2
import numpy as np

from dmf_plugins.occlusion.window import MODEL, SIDE, Window, network_input

SURE = 6.0  # logits are cut off here, so that one confident frame cannot outweigh many


class Segmenter:
    """Serves one thread at a time."""

    def __init__(self) -> None:
        self._network = cv2.dnn.readNetFromONNX(np.fromfile(MODEL, np.uint8))

    def logits(self, window: Window, mirrored: bool = False) -> np.ndarray:
        """A logit for each pixel, high in front of the face. The mirror image gives a second opinion."""
        across = np.s_[..., :: -1 if mirrored else 1]
        planes = network_input(window.pixels, window.mesh, window.filmed).transpose(2, 0, 1)
        self._network.setInput(np.ascontiguousarray(planes[across])[None])
        quarters = self._network.forward().reshape(2, 2, SIDE // 2, SIDE // 2)
        logits = quarters.transpose(2, 0, 3, 1).reshape(SIDE, SIDE)[across].clip(-SURE, SURE)
        logits[cv2.dilate(window.filmed, np.ones((5, 5), np.uint8)) == 0] = -SURE
        return logits
