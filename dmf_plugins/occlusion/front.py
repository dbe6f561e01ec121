"""The default occluder, which turns the encoder's matte of things in front into a steady mask."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.occlusion import Occlusion
from dmf_plugins.image_control.encoder import encode
from dmf_plugins.image_control.names import MATTES
from dmf_plugins.image_control.window import Window
from dmf_plugins.mattes.following import bounded
from dmf_plugins.mattes.segmenter import window_mattes
from dmf_plugins.occlusion.regions import MIN_ON_FACE, kept_regions, occlusion_of
from dmf_plugins.occlusion.smoothing import smoothed

STEEPEST_YAW = 1.05  # radians; the encoder may take a face in profile for a hand


class _Hidden(NamedTuple):
    """A face that something hides, or may be about to."""

    window: Window
    logits: np.ndarray
    regions: np.ndarray | None


class Front:
    def __init__(self) -> None:
        self._hidden: dict[int, _Hidden] = {}

    def find(self, frame: Frame, faces: Sequence[Face]) -> Mapping[int, Occlusion]:
        states = {face.number: self._next_state(frame, face) for face in faces}
        self._hidden = {number: state for number, state in states.items() if state}
        return {
            number: occlusion_of(state.logits, state.regions, state.window)
            for number, state in self._hidden.items()
            if state.regions is not None
        }

    def _next_state(self, frame: Frame, face: Face) -> _Hidden | None:
        mattes, last = window_mattes(frame, face), None if face.fresh else self._hidden.get(face.number)
        window, logits, before = mattes.window, mattes.logits("front"), last.regions if last else None
        if before is None and (
            logits.max() < 0
            or abs(face.pose.yaw) > STEEPEST_YAW
            or np.count_nonzero(logits[window.face_area] > 0) < MIN_ON_FACE
        ):
            return None
        logits = (logits + bounded(encode(window, mirrored=True)[MATTES.index("front")], window)) / 2
        if last:
            logits = smoothed(logits, window, last.logits, last.window)
        return _Hidden(window, logits, kept_regions(logits, window, before))
