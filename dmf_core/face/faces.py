"""One face in one frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmf_core.face.head import POINTS, RIGID
from dmf_core.face.mattes import Mattes
from dmf_core.face.pose import Pose

_fit_pose = Pose.fitter(POINTS[RIGID])


@dataclass(frozen=True)
class Face:
    mesh: np.ndarray  # 468 x 3, in frame pixels
    number: int = 1  # the same for as long as the tracker follows this face
    presence: float = 1.0  # effects fade with it
    fresh: bool = False  # found anew, as at a cut: what is remembered of this face no longer holds
    mattes: Mattes | None = None  # from the segment stage on

    @cached_property
    def pose(self) -> Pose:
        return _fit_pose(self.mesh.take(RIGID, 0))
