"""What backbones, their painters and captioners do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from dmf_core.charts import Chart
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import Pixels
from dmf_core.layer import Layer
from dmf_core.light import TRUE_BLACK
from dmf_core.sampler import Denoisers, Latent


@dataclass(frozen=True)
class View:
    """What a model may know of one face in one frame."""

    source: Pixels  # the frame seen through the chart
    light: np.ndarray
    angles: tuple[float, float, float]  # yaw, pitch, roll
    phase: float  # how far through its loop an animation is, from 0 to 1
    prompt: str = ""  # the user's own words, if any; the same for every view of an effect
    haze: np.ndarray = field(default_factory=TRUE_BLACK.copy)  # zero, since compositing lifts the blacks
    chart: Chart | None = None  # as it lies on the face, which has the person's mattes


class Tolerance(NamedTuple):
    """How far yaw, pitch, roll, the light's five numbers and the time may each change unnoticed."""

    hold: np.ndarray  # while one layer is shown
    blend: np.ndarray  # between two layers that are blended
    widths: tuple[tuple[float, np.ndarray], ...] = ()  # both again for faces this many pixels wide, rising

    def at(self, width: float) -> "Tolerance":
        """A small face hides fine errors."""
        place = float(np.interp(width, [known for known, _ in self.widths], range(len(self.widths))))
        below, above = self.widths[math.floor(place)][1], self.widths[math.ceil(place)][1]
        return Tolerance(*below ** (1 - place % 1) * above ** (place % 1))


class Painter(Protocol):
    """One effect loaded on one backbone. Two threads may draw with it at once.

    The attributes that have a value here are optional.
    """

    chart: ChartSpec
    latent_shape: tuple[int, ...]
    grade: np.ndarray | None = None  # the table of a `Lut` for the whole frame
    batch_size: int = 1  # `denoisers` takes up to this many views, and latents have a row for each
    steps: int = 1  # that it is sampled in, unless the user gives a number
    second_order: bool = False  # whether those steps are DPM-Solver++(2M)'s, and not Euler's
    uses_numpy: bool = False  # whether its latents are NumPy arrays, and not torch tensors
    tolerance: Tolerance | None = None  # with one, the model runs on key frames only
    reads_source: bool = True  # if its text-control model does not, `View.source` may be blank
    animated: bool = True  # if it draws no loop, an animated effect is stabilized like a still one
    has_black_level: bool = False  # whether its paint has the footage's blacks, which then need no lifting
    identity: object = None  # its `repr` changes with what it draws; with one, measurements are cached

    def sigmas(self, steps: int) -> Sequence[float]:
        """The noise level of each step, highest first."""

    def denoisers(self, *views: View) -> Denoisers: ...

    def decode(self, latent: Latent, view: View) -> Layer: ...


class Backbone(Protocol):
    @property
    def device(self) -> object:
        """A `torch.device`, or its name."""

    def load(self, effect: Effect, variant: str | None = None) -> Painter:
        """Raises a DmfError that names the effect if its adapter does not fit."""


class Captioner(Protocol):
    def caption(self, picture: Pixels) -> str: ...
