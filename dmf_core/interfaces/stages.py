"""What trackers, segmenters, occluders, stabilizers, rigs and finishers do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from dmf_core.charts import Atlas
from dmf_core.compositing import Element, Sprite
from dmf_core.effects.effect import Effect
from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.layer import Layer
from dmf_core.light import TRUE_BLACK
from dmf_core.occlusion import Occlusion

Selection = Literal["all", "largest", "numbered"]
MotionWarp = Callable[[np.ndarray], np.ndarray]


def no_motion(values: np.ndarray) -> np.ndarray:
    """The warp for things whose motion nobody has measured."""
    return values


class Tracker(Protocol):
    """Only `track` is required."""

    at_cut: bool = False  # whether the frame last tracked began a new shot

    def track(self, frame: Frame) -> list[Face]:
        """The faces in a video's next frame."""

    def expect(self, selection: Selection) -> None:
        """Says, before the first frame, how faces are chosen. With numbers, people must be told apart."""
        return

    def refine(self, frame: Frame, face: Face) -> Face:
        """The face with more exact lids and lips, for effects that paint them."""
        return face


class Segmenter(Protocol):
    def segment(self, frame: Frame, faces: Sequence[Face]) -> Sequence[Face]:
        """The faces of a video's next frame, each with its mattes."""


class Occluder(Protocol):
    def find(self, frame: Frame, faces: Sequence[Face]) -> Mapping[int, Occlusion]:
        """What hides each face in a video's next frame, by face number. Clear faces are left out."""


@dataclass(frozen=True)
class Sighting:
    """A face on its way through the stabilizers."""

    frame: Frame
    face: Face
    light: np.ndarray
    carry: MotionWarp = no_motion  # moves a mesh from the previous frame to this one
    black_level: np.ndarray = field(default_factory=TRUE_BLACK.copy)
    effect: Any = None  # for rigs and finishers: the pipeline's `LoadedEffect` that they have in hand


@dataclass(frozen=True)
class Drawing:
    """A layer on its way through the stabilizers."""

    effect: Effect
    time: float
    layer: Layer
    carry: MotionWarp = no_motion  # moves a layer from the previous frame to this one
    is_exact: bool = False  # a key frame that follows from the smoothed pose and light alone

    @property
    def may_flicker(self) -> bool:
        """An animation's change is no flicker either."""
        return not (self.is_exact or self.effect.manifest.period)


class Stabilizer(Protocol):
    """Smooths one face. Each method sees the frames in order, and changes nothing in place."""

    def steady_face(self, sighting: Sighting) -> Sighting: ...

    def steady_layer(self, drawing: Drawing) -> Drawing: ...


@dataclass(frozen=True)
class Cue:
    """What one chart does in one frame."""

    face: Face  # that it is placed on, and whose presence fades it
    phase: float | None = None  # in place of the loop's own
    clip: Callable[[Element], Element] | None = None  # runs after the finishers
    is_hidden: bool = False


class Rig(Protocol):
    def cue(self, sighting: Sighting) -> Cue:
        """For each of one face's charts that has a `rig`, in every frame, before the model draws."""


class Finisher(Protocol):
    """Seats one face's effects in the footage, before any is blended. Each method is optional."""

    def recolour(self, sighting: Sighting, layer: Layer) -> Layer:
        """A key frame's layer in other colours. Stabilizers keep the one given, so it must not be changed."""
        return layer

    def fit(self, sighting: Sighting, atlas: Atlas, sprite: Sprite) -> Atlas:
        """Where on this person the layer goes."""
        return atlas

    def shade(self, sighting: Sighting, atlas: Atlas, sprite: Sprite) -> Sprite:
        """The layer in this scene's light. Other frames share the sprite, so it must not be changed."""
        return sprite

    def finish(self, sighting: Sighting, atlas: Atlas, element: Element) -> Element:
        """The element as it is to be blended. Its values may be changed in place."""
        return element
