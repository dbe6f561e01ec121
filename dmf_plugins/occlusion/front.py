"""The default occluder: a glance at clear faces, the network on those that changed or are hidden."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.occlusion import Occlusion
from dmf_plugins.occlusion.glance import Glance
from dmf_plugins.occlusion.memory import steadied
from dmf_plugins.occlusion.regions import MIN_ON_FACE, believed, occlusion_of
from dmf_plugins.occlusion.segmenter import Segmenter
from dmf_plugins.occlusion.window import Window


class _Suspect(NamedTuple):
    """A face that something hides, or may be about to."""

    window: Window
    odds: np.ndarray
    regions: np.ndarray | None


class Front:
    def __init__(self) -> None:
        self._segmenter = Segmenter()
        self._states: dict[int, Glance | _Suspect] = {}

    def find(self, frame: Frame, faces: Sequence[Face]) -> Mapping[int, Occlusion]:
        self._states = {face.number: self._next_state(frame, face) for face in faces}
        return {
            number: occlusion_of(state.odds, state.regions, state.window)
            for number, state in self._states.items()
            if isinstance(state, _Suspect) and state.regions is not None
        }

    def _next_state(self, frame: Frame, face: Face) -> Glance | _Suspect:
        state = None if face.fresh else self._states.get(face.number)
        if isinstance(state, _Suspect):
            return self._examine(frame, face, state) or Glance.of(frame, face)
        glance = Glance.of(frame, face)
        if state and state.vouches_for(glance):
            return state
        return self._examine(frame, face, None) or glance

    def _examine(self, frame: Frame, face: Face, last: _Suspect | None) -> _Suspect | None:
        window = Window.of(frame, face)
        odds, before = self._segmenter.odds(window), last.regions if last else None
        if before is None and np.count_nonzero(odds[window.face_area] > 0) < MIN_ON_FACE:
            return None
        odds = (odds + self._segmenter.odds(window, mirrored=True)) / 2
        if last:
            odds = steadied(odds, window, last.odds, last.window)
        return _Suspect(window, odds, believed(odds, window, before))
