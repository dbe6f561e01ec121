"""What the pixels around one face say about an edit. The source decides every place and all motion."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels, remap
from dmf_plugins.shared.optical_flow import flow_origins

HEAD_SIDE, HEAD_FACE_WIDTHS = 176, 2.2
HEAD_CENTRE = np.array([0, -0.1, 0.2])
DETAIL_SIDE, DETAIL_BLOCK = 256, 8
EDIT_LEVELS, EDIT_SHARE = 12, 0.003  # more than a second encoding changes, in this share of the head's view
FOLLOWED_LEVELS = 12  # where the source's own warping error is larger, the flow has failed


class Window(NamedTuple):
    """A square view of the source, which can be taken of an edit of another size too."""

    to_source: np.ndarray
    side: int
    source_size: tuple[int, int]

    @classmethod
    def square(cls, frame: Frame, centre: np.ndarray, side: int, step: float) -> "Window":
        corner = np.round(centre[:2] - side * step / 2)
        return cls(np.column_stack([np.eye(2) * step, corner]), side, (frame.width, frame.height))

    def of(self, frame: Frame) -> Pixels:
        size = np.array([frame.width, frame.height])
        padded = np.abs(size - self.source_size).max() <= 1  # encoders make sizes even
        to_frame = self.to_source if padded else self.to_source * (size / self.source_size)[:, None]
        return frame.view(to_frame, (self.side, self.side))


class Step(NamedTuple):
    """Mean differences from the previous frame, in levels."""

    motion: float  # as they are
    warp_error: float  # once the source's flow has moved that frame onto this one
    effect_warp_error: float  # likewise, in the edited pixels alone


class Flow:
    """The source's motion from the previous frame."""

    def __init__(self, before: Pixels, after: Pixels) -> None:
        self._origins = flow_origins(_grey(before), _grey(after))
        errors = _difference(remap(before, self._origins), after)
        self._followed = errors <= FOLLOWED_LEVELS
        self.in_source = Step(float(_difference(before, after).mean()), _mean(errors, self._followed), np.nan)

    def step(self, before: Pixels, after: Pixels, edited: np.ndarray | None) -> Step:
        """Between the same two views of an edit."""
        errors = _difference(remap(before, self._origins), after)
        in_effect = np.nan if edited is None else _mean(errors, self._followed & edited)
        return Step(float(_difference(before, after).mean()), _mean(errors, self._followed), in_effect)


@dataclass(frozen=True)
class Head:
    """A face of the source with its surroundings, which hold hats and flames."""

    window: Window
    pixels: Pixels
    face_window: Window  # at the source's own resolution, unless the face is very large
    detail: np.ndarray

    @classmethod
    def of(cls, frame: Frame, face: Face) -> "Head":
        centre, width = face.pose.place(HEAD_CENTRE), face.pose.scale
        window = Window.square(frame, centre, HEAD_SIDE, HEAD_FACE_WIDTHS * width / HEAD_SIDE)
        side = min(max(round(width / DETAIL_BLOCK), 2) * DETAIL_BLOCK, DETAIL_SIDE)
        face_window = Window.square(frame, face.mesh.mean(0), side, max(width // DETAIL_SIDE, 1))
        return cls(window, window.of(frame), face_window, _detail(face_window.of(frame)))

    def edited_pixels(self, edit: Pixels) -> np.ndarray | None:
        """A mask of the edit and its edge; None if there is no more than an encoder leaves."""
        red, green, blue = cv2.split(cv2.absdiff(*(cv2.blur(view, (3, 3)) for view in (self.pixels, edit))))
        changed = (np.maximum(np.maximum(red, green), blue) > EDIT_LEVELS).view(np.uint8)
        return cv2.dilate(changed, np.ones((3, 3))) > 0 if changed.mean() > EDIT_SHARE else None

    def sharpness(self, edit: Frame) -> float:
        """The median over the face's more detailed blocks, so that a prop's own edges can't hide a blur."""
        detailed = self.detail >= np.median(self.detail)
        return float(np.median((_detail(self.face_window.of(edit)) / self.detail)[detailed]))


def _detail(pixels: Pixels) -> np.ndarray:
    edges, blocks = np.abs(cv2.Laplacian(_grey(pixels), cv2.CV_32F, ksize=3)), len(pixels) // DETAIL_BLOCK
    return cv2.resize(edges, (blocks, blocks), interpolation=cv2.INTER_AREA) + 0.1


def _grey(pixels: Pixels) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return cv2.absdiff(first, second) @ np.full(3, 1 / 3, np.float32)


def _mean(values: np.ndarray, mask: np.ndarray) -> float:
    return cv2.mean(values, mask.view(np.uint8))[0] if mask.any() else np.nan
