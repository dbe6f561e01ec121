"""Gives faces their mattes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_plugins.image_control.window import Window
from dmf_plugins.mattes.following import Follower
from dmf_plugins.mattes.mattes import WindowMattes

WIDE_SPAN, WIDE_CENTRE = 5.2, (0.0, 0.7, 0.25)  # a window for hair down to the waist


class MatteSegmenter:
    """Serves one video."""

    def __init__(self) -> None:
        self._followers: dict[int, tuple[Follower, Follower]] = {}

    def segment(self, frame: Frame, faces: Sequence[Face]) -> list[Face]:
        known = {face.number: self._followers.get(face.number) for face in faces if not face.fresh}
        self._followers = {face.number: known.get(face.number) or (Follower(), Follower()) for face in faces}
        return [replace(face, mattes=_mattes(frame, face, *self._followers[face.number])) for face in faces]


def with_mattes(frame: Frame, face: Face) -> Face:
    """For a face in a photo."""
    return MatteSegmenter().segment(frame, [face])[0]


def window_mattes(frame: Frame, face: Face) -> WindowMattes:
    """The face's own, unless it has none from this segmenter."""
    own = face.mattes
    return own if isinstance(own, WindowMattes) else _mattes(frame, face, Follower(), Follower())


def _mattes(frame: Frame, face: Face, near: Follower, wide: Follower) -> WindowMattes:
    @cache
    def wider() -> WindowMattes:
        window = Window.of(frame, face, WIDE_SPAN, WIDE_CENTRE)
        return WindowMattes(frame, window, wide.answer_for(window))

    window = Window.of(frame, face)
    return WindowMattes(frame, window, near.answer_for(window), wider)
