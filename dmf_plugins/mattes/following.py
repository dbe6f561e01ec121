"""Follows one window through a video: decides when the encoder runs, and holds its answers still."""

import math

import cv2
import numpy as np

from dmf_plugins.image_control.encoder import encode
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import SIDE, Window
from dmf_plugins.mattes.mattes import Answer

SURE = 6.0  # logits are cut off here, so that one confident frame cannot outweigh many
LEAST_RATE = 5  # runs a second; they find what creeps in too slowly to be noticed
SETTLING_SECONDS = 0.3  # how long earlier answers last where the picture stays the same
NOISE_LEVELS = 3
CELLS = SIDE // 4
# In the face's own contrast: a colour that was not in or beside the cell, and a change on an outline.
NEW_COLOUR, MOVED_OUTLINE, MISMATCH = 0.55, 0.35, 0.15
NEW_CELLS, MOVED_CELLS = 3, 14

_NEIGHBOURS = np.ones((3, 3), np.uint8)
_HAIR, _PERSON, _FRONT = map(MATTES.index, ("hair", "person", "front"))


class Follower:
    """The window moves with the head, so an answer stays true for as long as its picture does."""

    def __init__(self) -> None:
        self._last: _Pass | None = None

    def answer_for(self, window: Window) -> Answer:
        last, cells = self._last, cv2.resize(window.pixels, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
        if last and last.holds_for(window, cells):
            return last.answer
        logits = bounded(encode(window), window)
        if last:  # things in front move on their own, and the occluder follows them
            logits[:_FRONT] += last.kept_in(window) * (last.answer.logits[:_FRONT] - logits[:_FRONT])
        self._last = _Pass(window, cells, logits)
        return self._last.answer


def bounded(logits: np.ndarray, window: Window) -> np.ndarray:
    """Changed in place. The encoder was taught nothing beyond the frame."""
    if not window.filmed.all():
        np.copyto(logits, -SURE, where=cv2.dilate(window.filmed, np.ones((5, 5), np.uint8)) == 0)
    return logits.clip(-SURE, SURE, out=logits)


class _Pass:
    """What the encoder saw, and said."""

    def __init__(self, window: Window, cells: np.ndarray, logits: np.ndarray) -> None:
        self.answer, self._window, self._cells = Answer(window, logits), window, cells
        middle = slice(CELLS * 3 // 8, CELLS * 5 // 8)
        self._contrast = float(cv2.meanStdDev(cells[middle, middle])[1].mean())
        hair, person, front = (logits[i, 2::4, 2::4] > 0 for i in (_HAIR, _PERSON, _FRONT))
        self._outline = cv2.morphologyEx(hair.view(np.uint8), cv2.MORPH_GRADIENT, _NEIGHBOURS)
        self._person = person.view(np.uint8)
        self._is_hidden = bool(front[window.face_area[2::4, 2::4]].any())

    def holds_for(self, window: Window, cells: np.ndarray) -> bool:
        if self._is_hidden or math.floor(window.time * LEAST_RATE) != math.floor(
            self._window.time * LEAST_RATE
        ):
            return False
        brighter = cv2.subtract(cells, cv2.dilate(self._cells, _NEIGHBOURS))
        darker = cv2.subtract(cv2.erode(self._cells, _NEIGHBOURS), cells)
        return (
            self._count(cv2.max(brighter, darker), NEW_COLOUR, self._person) < NEW_CELLS
            and self._count(cv2.absdiff(cells, self._cells), MOVED_OUTLINE, self._outline) < MOVED_CELLS
        )

    def kept_in(self, window: Window) -> np.ndarray:
        """For each pixel, the share that this answer keeps in the next."""
        difference = cv2.blur(cv2.absdiff(window.grey, self._window.grey), (5, 5)).astype(np.float32)
        mismatch = difference / np.float32(NOISE_LEVELS + MISMATCH * self._contrast)
        return np.exp(np.float32(-abs(window.time - self._window.time) / SETTLING_SECONDS) - mismatch**2)

    def _count(self, difference: np.ndarray, limit: float, where: np.ndarray) -> int:
        changed = cv2.cvtColor(difference, cv2.COLOR_RGB2GRAY) > NOISE_LEVELS + limit * self._contrast
        return int(np.count_nonzero(changed & where))
