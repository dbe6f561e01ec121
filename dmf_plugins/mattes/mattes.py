"""One person's mattes in one frame."""

from collections.abc import Callable
from functools import cache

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


class Answer:
    """The encoder's logits and what follows from them, which frames share while they are held."""

    def __init__(self, window: Window, logits: np.ndarray) -> None:
        def of(name: MatteName) -> np.ndarray:
            return logits[MATTES.index(name)]

        self.logits = logits
        self.coarse = cache(lambda name: (0.5 + 0.52 * np.tanh(of(name) / 2)).clip(0, 1))
        self.linear = cache(lambda name: coefficients(of(name), window.pixels))


class WindowMattes(Mattes):
    def __init__(
        self, frame: Frame, window: Window, answer: Answer, wider: Callable[[], Mattes] | None = None
    ) -> None:
        """`wider` gives the mattes of a larger window, and is called only for hair that leaves this one."""
        self.window, self.all_logits, self.to_frame = window, answer.logits, window.to_frame
        self._frame, self._answer, self._wider = frame, answer, wider

    def logits(self, name: MatteName) -> np.ndarray:
        return self.all_logits[MATTES.index(name)]

    def coarse(self, name: MatteName) -> np.ndarray:
        return self._answer.coarse(name)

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
            to_window = cv2.invertAffineTransform(self.to_frame - np.outer(part[:2], (0, 0, 1)))
            matte_of(
                self._answer.linear(name),
                self._frame.read(part),
                to_window,
                matte[part.relative_to(rect).slices],
            )
        return matte

    def _hair_leaves_towards(self, rect: Rect) -> bool:
        rows, columns = np.nonzero((self.logits("hair") > 0) & (_CORE < 0.5))
        x, y = moved(np.column_stack([columns, rows]), self.to_frame).T
        return bool(((rect.left < x) & (x < rect.right) & (rect.top < y) & (y < rect.bottom)).any())

    def _enlarged(self, values: np.ndarray, rect: Rect) -> np.ndarray:
        to_rect = self.to_frame.copy()
        to_rect[:, 2] += to_rect[:, :2].sum(1) / 2 - 0.5 - rect[:2]
        return cv2.warpAffine(values, to_rect, (rect.width, rect.height))
