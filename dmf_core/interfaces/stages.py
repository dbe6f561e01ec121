"""What trackers, occluders, stabilizers, backbones and captioners do."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels
from dmf_core.layer import Layer
from dmf_core.occlusion import Occlusion

if TYPE_CHECKING:
    import torch
    from torch import Tensor

    from dmf_core.sampler import Denoisers

Carry = Callable[[np.ndarray], np.ndarray]


def stay(values: np.ndarray) -> np.ndarray:
    """The carry for things whose motion nobody has measured."""
    return values


class Tracker(Protocol):
    """If it has `refine(frame, face) -> Face`, that is called for effects that paint lids or lips."""

    def track(self, frame: Frame) -> list[Face]:
        """The faces in a video's next frame."""


class Occluder(Protocol):
    def find(self, frame: Frame, faces: Sequence[Face]) -> Mapping[int, Occlusion]:
        """What hides each face in a video's next frame, by face number. Clear faces are left out."""


@dataclass(frozen=True)
class Sighting:
    """A face on its way through the stabilizers."""

    frame: Frame
    face: Face
    light: np.ndarray
    carry: Carry = stay  # moves a mesh from the previous frame to this one


@dataclass(frozen=True)
class Drawing:
    """A layer on its way through the stabilizers."""

    effect: Effect
    time: float
    layer: Layer
    carry: Carry = stay  # moves a layer from the previous frame to this one


class Stabilizer(Protocol):
    """Steadies one face. Each method sees the frames in order, and changes nothing in place.

    If the factories of all stabilizers say `allows_gaps = True`, `steady_layer` sees key frames only.
    """

    def steady_face(self, sighting: Sighting) -> Sighting: ...

    def steady_layer(self, drawing: Drawing) -> Drawing: ...


@dataclass(frozen=True)
class View:
    """What a model may know of one face in one frame."""

    source: Pixels  # the frame seen through the chart
    light: np.ndarray
    angles: tuple[float, float, float]  # yaw, pitch, roll
    phase: float  # how far through its loop an animation is, from 0 to 1
    prompt: str = ""  # the user's own words, if any; the same for every view of an effect
    haze: np.ndarray = field(default_factory=lambda: np.zeros(3, np.float32))  # see `dmf_core.haze`


class Painter(Protocol):
    """One effect loaded on one backbone. Two threads may draw with it at once.

    With a `batch_size`, its `denoisers` takes up to that many views, and latents have a row for each.
    """

    @property
    def chart(self) -> ChartSpec: ...

    @property
    def grade(self) -> np.ndarray | None:
        """A colour table for the whole frame; see `dmf_core.grade`."""

    @property
    def latent_shape(self) -> tuple[int, ...]: ...

    def sigmas(self, steps: int) -> Sequence[float]:
        """The noise level of each step, highest first."""

    def denoisers(self, view: View) -> Denoisers: ...

    def decode(self, latent: Tensor, view: View) -> Layer: ...


class Tolerance(NamedTuple):
    """How far yaw, pitch, roll, the light's five numbers and the time may each change unnoticed.

    A painter that has a `tolerance` is run on key frames only.
    """

    hold: np.ndarray  # while one layer is shown
    blend: np.ndarray  # between two layers that are blended


class Backbone(Protocol):
    @property
    def device(self) -> torch.device: ...

    def load(self, effect: Effect, variant: str | None = None) -> Painter:
        """Raises a DmfError that names the effect if its adapter does not fit."""


class Captioner(Protocol):
    def caption(self, picture: Pixels) -> str: ...
