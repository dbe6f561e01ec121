"""What travels with a frame from stage to stage."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from dmf_core.charts import Atlas
from dmf_core.compositing.sprite import Sprite
from dmf_core.frame import Frame
from dmf_core.interfaces import Cue, Finisher, Sighting, Stabilizer
from dmf_core.layer import Layer
from dmf_core.light import NEUTRAL, TRUE_BLACK
from dmf_core.occlusion import Occlusion
from dmf_core.pipeline.loaded_effect import LoadedEffect
from dmf_core.plugins import plugin_manager, with_defaults

# A file is read ahead. A live frame comes out before the next is asked for; in real time, without waiting
# for the model.
Pace = Literal["file", "live", "real time"]


@dataclass(eq=False)
class Track:
    """One face, for as long as it is followed without a break."""

    effects: list[LoadedEffect]
    stabilizers: list[Stabilizer]
    finishers: list[Finisher]
    black_level: np.ndarray = field(default_factory=TRUE_BLACK.copy)  # as last measured
    measured_at: float = -math.inf
    light: np.ndarray = field(default_factory=NEUTRAL.copy)
    brightness: Sequence[float] = ()  # of the whole picture, when the light was measured

    def __post_init__(self) -> None:
        if adjuster := plugin_manager().hook.dmf_adjuster():
            self.finishers.insert(0, with_defaults(adjuster, Finisher))


@dataclass(eq=False)
class KeyFrame:
    """One run of the model. Other frames hold or blend its layer."""

    place: np.ndarray  # see `Tolerance`
    layer: Layer | None = None  # from drawing until stabilizing, which turns it into the sprite
    sprite: Sprite = field(default_factory=Sprite)
    is_exact: bool = False  # see `Drawing`
    to_recolour: tuple[float, Layer] | None = None  # when its sprite is made again, and from what

    @property
    def time(self) -> float:
        return float(self.place[-1])


@dataclass(eq=False)
class Placement:
    """One effect on one face in one frame."""

    effect: LoadedEffect
    track: Track
    sighting: Sighting
    atlas: Atlas
    place: np.ndarray  # see `Tolerance`
    cue: Cue
    keys: tuple[KeyFrame, ...] = ()  # the two that are blended, once they are chosen
    share: float = 0.0  # of the second
    sprites: tuple[Sprite, ...] = ()  # theirs, as they were at this frame

    @property
    def phase(self) -> float:
        looped = self.effect.phase(self.sighting.frame.time, self.sighting.face)
        return looped if self.cue.phase is None else self.cue.phase


@dataclass
class FrameState:
    given: Frame  # the caller's own object
    frame: Frame  # the same, with every method of the interface
    needs_layers: bool  # to show, or to warm the stabilizers up
    is_shown: bool
    at_cut: bool = False
    sightings: dict[Track, Sighting] = field(default_factory=dict)
    occlusions: dict[int, Occlusion] = field(default_factory=dict)  # by face number
    placements: list[Placement] = field(default_factory=list)
