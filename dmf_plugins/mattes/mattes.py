"""One person's mattes in one frame."""

from collections.abc import Callable

import cv2
import numpy as np

from dmf_core.face import MatteName, Mattes
from dmf_core.frame import Frame, Rect
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import SIDE, Window, corners_of, moved
from dmf_plugins.mattes.edges import coefficients, matte_of

FAINTEST = -3.5  # logits; below this, colour can bring nothing into a matte
RIM = 10  # pixels of the window, over which a wider one takes over

_INWARD = np.minimum(np.arange(SIDE), np.arange(SIDE)[::-1]).astype(np.float32)
_CORE = (np.minimum.outer(_INWARD, _INWARD) / RIM).clip(max=1)


class WindowMattes(Mattes):
    def __init__(
        self, frame: Frame, window: Window, logits: np.ndarray, wider: Callable[[], Mattes] | None = None
    ) -> None:
        """`wider` gives the mattes of a larger window, and is called only for hair that leaves this one."""
        self.window, self.all_logits, self.to_frame = window, logits, window.to_frame
        self._frame, self._wider = frame, wider
        self._coarse: dict[MatteName, np.ndarray] = {}
        self._linear: dict[MatteName, np.ndarray] = {}

    def logits(self, name: MatteName) -> np.ndarray:
        return self.all_logits[MATTES.index(name)]

    def coarse(self, name: MatteName) -> np.ndarray:
        if name not in self._coarse:
            self._coarse[name] = (0.5 + 0.52 * np.tanh(self.logits(name) / 2)).clip(0, 1)
        return self._coarse[name]

    def over(self, name: MatteName, rect: Rect) -> np.ndarray:
        matte = self.refined(name, rect)
        if name == "hair" and self._wider and self._hair_leaves_towards(rect):
            core = self._enlarged(_CORE, rect)
            return cv2.blendLinear(matte, self._wider().over(name, rect), core, 1 - core)
        return matte

    def refined(self, name: MatteName, rect: Rect) -> np.ndarray:
        """From this window alone."""
        matte = np.zeros((rect.height, rect.width), np.float32)
        left, top, width, height = cv2.boundingRect((self.logits(name) > FAINTEST).view(np.uint8))
        found = Rect.around(moved(corners_of(width, height) + np.array([left, top]), self.to_frame))
        if width and not (part := (found & rect).within(self._frame.width, self._frame.height)).empty:
            if name not in self._linear:
                self._linear[name] = coefficients(self.logits(name), self.window.pixels)
            linear = self._enlarged(self._linear[name], part)
            matte[part.relative_to(rect).slices] = matte_of(linear, self._frame.read(part))
        return matte

    def _hair_leaves_towards(self, rect: Rect) -> bool:
        rows, columns = np.nonzero((self.logits("hair") > 0) & (_CORE < 0.5))
        x, y = moved(np.column_stack([columns, rows]), self.to_frame).T
        return bool(((rect.left < x) & (x < rect.right) & (rect.top < y) & (y < rect.bottom)).any())

    def _enlarged(self, values: np.ndarray, rect: Rect) -> np.ndarray:
        to_rect = self.to_frame.copy()
        to_rect[:, 2] += to_rect[:, :2].sum(1) / 2 - 0.5 - rect[:2]
        return cv2.warpAffine(values, to_rect, (rect.width, rect.height))
