"""What every kind of chart can do."""

from abc import ABC, abstractmethod
from functools import cached_property

import cv2
import numpy as np

from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels, Rect, read_around, remap, remap_cubic, shrink
from dmf_core.occlusion import Occlusion

SOURCE_STEP = 2  # the model sees the source at half the chart's resolution
BLOCK = 8  # chart pixels; where a layer is drawn is kept block by block


class Chart(ABC):
    """A chart placed on one face in one frame."""

    fineness = 1  # samples along a frame pixel's side in `quick_points`
    placed: tuple[Rect, np.ndarray]  # the `quick_points` that its layer was resampled at, for finishers

    def __init__(self, spec: ChartSpec, face: Face) -> None:
        self.spec, self.face = spec, face

    @abstractmethod
    def frame_points(self, step: int = 1) -> np.ndarray:
        """Where in the frame each `step` x `step` block of the chart lies."""

    @abstractmethod
    def chart_points(self, rect: Rect) -> np.ndarray:
        """Where in the chart each pixel of a frame's rectangle lies."""

    def quick_points(self, rect: Rect) -> tuple[np.ndarray, Occlusion | None]:
        """`chart_points` to within a fraction of a pixel, and where paint and tint should fade out."""
        return self.chart_points(rect), None

    @property
    def opacity(self) -> float:
        """How far it shows at this turn of the head."""
        return 1

    @property
    def depth(self) -> float:
        """How far back on the head its middle lies."""
        return self.spec.centre[2]

    @property
    def magnification(self) -> float:
        """Frame pixels in a chart pixel, for a face that looks at the camera."""
        _, top, _, bottom = self.spec.box
        return self.face.pose.scale * (bottom - top) / self.spec.size[1]

    @property
    def is_magnified(self) -> bool:
        """Whether paint should be enlarged before `to_frame` resamples it."""
        return self.magnification > 1

    @property
    def density(self) -> float:
        """The pixels in a face width at which art is worth drawing for it."""
        return self.face.pose.scale / self.magnification

    @property
    def stretch(self) -> float:
        """How many times the magnification a chart pixel may cover."""
        return 1

    def reach(self, blocks: np.ndarray) -> Rect:
        """The frame's rectangle round the blocks that are true."""
        return Rect.around(self._block_centres[blocks], 2 + BLOCK * self.magnification * self.stretch / 2)

    def to_frame(self, values: np.ndarray, points: np.ndarray, outside: int, sharp: bool) -> np.ndarray:
        """Values that fill the chart, at its size or enlarged, resampled at `quick_points`."""
        enlargement = values.shape[1] / self.spec.size[0]
        values, scale = shrink(values, 1 / self.magnification)
        result = remap(values, points, outside, scale=scale * enlargement)
        if sharp and enlargement == 1:
            remap_cubic(result, cv2.extractChannel(result, 3), values, points, outside, scale)
        return result

    def source(self, frame: Frame) -> Pixels:
        """The frame seen through the chart, at the resolution that the model reads."""
        points = self.frame_points(SOURCE_STEP)
        pixels, origin = read_around(frame, points)
        pixels, scale = shrink(pixels, self.magnification * SOURCE_STEP)
        within = points.view(np.complex64) - origin.view(np.complex64)
        return remap(pixels, within.view(np.float32), scale=scale)

    def _blocks(self, step: int) -> Rect:
        return Rect(0, 0, self.spec.size[0] // step, self.spec.size[1] // step)

    @cached_property
    def _block_centres(self) -> np.ndarray:
        return self.frame_points(BLOCK)


def blank_source(spec: ChartSpec) -> Pixels:
    return np.zeros((spec.size[1] // SOURCE_STEP, spec.size[0] // SOURCE_STEP, 3), np.uint8)
