"""MediaPipe's eye network."""

import cv2
import numpy as np

from dmf_core.face import OUTLINES, Face
from dmf_core.frame import Frame
from dmf_plugins.tracker.litert import run_model

SIDE, MARGIN = 64, 2.3  # its input, in pixels and in widths of the eye
GLIMPSE, GLIMPSE_WIDTH = (16, 10), 0.24  # a small view of the eye, in pixels and in face widths
UNCHANGED = 12  # levels by which a pixel of it may differ


class EyeReader:
    """Serves one eye through a video. The network runs only if the eye looks different."""

    def __init__(self, side: str) -> None:
        self.outline = list(OUTLINES[f"{side}-eye"])
        self._mirror = 1 if side == "left" else -1  # the network knows only the picture's left
        self._seen: tuple[np.ndarray, list[np.ndarray]] | None = None  # its last glimpse and answer

    def middle(self, face: Face) -> np.ndarray:
        return (face.mesh[self.outline[0], :2] + face.mesh[self.outline[8], :2]) / 2

    def read(self, frame: Frame, face: Face) -> list[np.ndarray]:
        """The lids' outline, and the iris's middle and rim, in face widths from the eye's middle."""
        middle, width = self.middle(face), face.pose.scale
        axes = np.eye(2) * GLIMPSE_WIDTH * width / GLIMPSE[0]
        glimpse = frame.view(np.column_stack([axes, middle - axes @ GLIMPSE / 2]), GLIMPSE)
        if not self._seen or cv2.norm(glimpse, self._seen[0], cv2.NORM_INF) > UNCHANGED:
            self._seen = glimpse, [(points - middle) / width for points in self._run(frame, face)]
        return self._seen[1]

    def _run(self, frame: Frame, face: Face) -> list[np.ndarray]:
        x, y = (face.mesh[self.outline[8], :2] - face.mesh[self.outline[0], :2]) * MARGIN / SIDE
        axes = np.array([[x, -y * self._mirror], [y, x * self._mirror]])
        to_frame = np.column_stack([axes, self.middle(face) - axes.sum(1) * SIDE / 2])
        points, iris = run_model("iris_landmark", frame.view(to_frame, (SIDE,) * 2) / np.float32(255))
        in_our_order = points.reshape(-1, 3)[[0, *range(9, 16), *range(8, 0, -1)], :2]
        return [cv2.transform(each[None], to_frame)[0] for each in (in_our_order, iris.reshape(-1, 3)[:, :2])]


def eye_readers() -> dict[str, EyeReader]:
    return {f"{side}-eye": EyeReader(side) for side in ("left", "right")}
