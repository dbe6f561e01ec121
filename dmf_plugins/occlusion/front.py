"""The default occluder: a change detector on clear faces, the network on those that changed or are hidden."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.occlusion import Occlusion
from dmf_plugins.occlusion.change_detector import ChangeDetector
from dmf_plugins.occlusion.regions import MIN_ON_FACE, kept_regions, occlusion_of
from dmf_plugins.occlusion.segmenter import Segmenter
from dmf_plugins.occlusion.smoothing import smoothed
from dmf_plugins.occlusion.window import Window


class _Segmented(NamedTuple):
    """A face that something hides, or may be about to."""

    window: Window
    logits: np.ndarray
    regions: np.ndarray | None


class Front:
    def __init__(self) -> None:
        self._segmenter = Segmenter()
        self._states: dict[int, ChangeDetector | _Segmented] = {}

    def find(self, frame: Frame, faces: Sequence[Face]) -> Mapping[int, Occlusion]:
        self._states = {face.number: self._next_state(frame, face) for face in faces}
        return {
            number: occlusion_of(state.logits, state.regions, state.window)
            for number, state in self._states.items()
            if isinstance(state, _Segmented) and state.regions is not None
        }

    def _next_state(self, frame: Frame, face: Face) -> ChangeDetector | _Segmented:
        state = None if face.fresh else self._states.get(face.number)
        if isinstance(state, _Segmented):
            return self._segment(frame, face, state) or ChangeDetector.of(frame, face)
        detector = ChangeDetector.of(frame, face)
        if state and state.matches(detector):
            return state
        return self._segment(frame, face, None) or detector

    def _segment(self, frame: Frame, face: Face, last: _Segmented | None) -> _Segmented | None:
        window = Window.of(frame, face)
        logits, before = self._segmenter.logits(window), last.regions if last else None
        if before is None and np.count_nonzero(logits[window.face_area] > 0) < MIN_ON_FACE:
            return None
        logits = (logits + self._segmenter.logits(window, mirrored=True)) / 2
        if last:
            logits = smoothed(logits, window, last.logits, last.window)
        return _Segmented(window, logits, kept_regions(logits, window, before))
