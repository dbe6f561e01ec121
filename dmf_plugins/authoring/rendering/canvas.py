"""What a part of a pack draws on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from dmf_core.charts import Chart, SkinChart
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face
from dmf_core.frame import Rect, pixel_centres, remap
from dmf_core.layer import Layer

# With this chart, chart coordinates are the face template's, moved by TEMPLATE_REACH and times 100.
TEMPLATE_REACH = 4.0
_TEMPLATE = ChartSpec("skin", (-TEMPLATE_REACH, -TEMPLATE_REACH, TEMPLATE_REACH, TEMPLATE_REACH), (800, 800))


@dataclass(frozen=True)
class Shot:
    """What varies from one picture to the next, apart from the face."""

    variant: str | None = None
    phase: float = 0.0
    side: float = 0.0  # where the light comes from
    samples: int = 9  # paths for each pixel of a 3D model
    fineness: int = 1  # a 3D model is traced at this many times the size, and then reduced


@dataclass(frozen=True)
class Canvas:
    """A grid of points on a face: a chart's pixels for training, or a frame's for a reference picture."""

    face: Face
    points: np.ndarray  # in the frame
    density: float  # pixels in a face width
    source: np.ndarray  # the photo at those points, from 0 to 1
    skin: np.ndarray  # the face's colour
    chart: Chart | None = None

    @property
    def template(self) -> np.ndarray:
        """Each point's place on the face template."""
        return self._skin_map[0]

    @property
    def rim(self) -> np.ndarray | float:
        """How far paint on the skin fades out at each point."""
        return self._skin_map[1]

    @cached_property
    def _skin_map(self) -> tuple[np.ndarray, np.ndarray | float]:
        if isinstance(self.chart, SkinChart):
            low, high = np.reshape(self.chart.spec.box, (2, 2))
            centres = pixel_centres(Rect(0, 0, *self.chart.spec.size))
            return (centres * (high - low) / self.chart.spec.size + low).astype(np.float32), 0.0
        rect = Rect.around(self.points)
        in_chart, rim = SkinChart(_TEMPLATE, self.face).quick_points(rect)
        points = self.points - rect[:2]
        hidden = remap(rim.over(rect), points)[..., None] if rim else 0.0
        return remap(in_chart, points) / 100 - TEMPLATE_REACH, hidden


class Drawable(Protocol):
    @property
    def variant(self) -> str | None: ...

    @property
    def glow(self) -> float:
        """How far it keeps its own brightness in dim light."""

    def draw(self, canvas: Canvas, shot: Shot) -> Layer:
        """Under white light."""
