"""One video's way through track, chart, sample, stabilize and composite."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dmf_core.batching import Batcher
from dmf_core.charts import Chart, place_chart
from dmf_core.composite import is_magnified, paste
from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.haze import SteadyHaze
from dmf_core.interfaces import Drawing, Occluder, Sighting, Stabilizer, Tracker
from dmf_core.keyframes import EveryFrame, KeyFrames, Loop, Slot
from dmf_core.light import measure_light, scene_of
from dmf_core.occlusion import Behind, Occlusion
from dmf_core.plugins import named
from dmf_core.settings import Settings
from dmf_core.sprite import Sprite

if TYPE_CHECKING:
    from dmf_core.drawing import LoadedEffect

# Another face must be this much wider to take over as the largest, or the effect would hop between equals.
LARGEST_MARGIN = 1.25
LOOP_PIXELS = 20_000_000  # of an animation's layers kept at once, at about 8 bytes each


@dataclass
class _Memory:
    """What is remembered of one face."""

    stabilizers: list[Stabilizer]
    schedules: dict[LoadedEffect, EveryFrame]
    haze: SteadyHaze


class Started(NamedTuple):
    """A layer that is being drawn."""

    effect: LoadedEffect
    chart: Chart
    slot: Slot
    schedule: EveryFrame
    occlusion: Occlusion | None


class Pipeline:
    """Frames go through `follow`, `start` and `finish` in order; later ones may start before one finishes."""

    def __init__(
        self, effects: Sequence[LoadedEffect], settings: Settings, pool: Executor, look_ahead: int = 0
    ) -> None:
        self._effects, self._settings, self._look_ahead = effects, settings, look_ahead
        self._tracker: Tracker = named("dmf_trackers", settings.tracker)()
        if hasattr(self._tracker, "expect"):
            numbered = any(effect.choice.face for effect in effects)
            self._tracker.expect(
                "numbered" if numbered or isinstance(settings.faces, tuple) else settings.faces
            )
        self._occluder: Occluder | None = None
        if settings.occluder != "none":
            self._occluder = named("dmf_occluders", settings.occluder)()
        self._stabilizer_types = [named("dmf_stabilizers", name) for name in settings.stabilizers]
        self._batchers = {effect: Batcher(effect, pool) for effect in effects}
        skips = not settings.every_frame and all(
            getattr(stabilizer, "allows_gaps", False) for stabilizer in self._stabilizer_types
        )
        self._tolerances = {effect: effect.tolerance for effect in effects if skips and effect.tolerance}
        self._loops = {
            effect: Loop(tolerance, LOOP_PIXELS // int(np.prod(effect.painter.chart.size)))
            for effect, tolerance in self._tolerances.items()
            if effect.period
        }
        self._memories: dict[int, _Memory] = {}
        self._largest = 0

    def follow(self, frame: Frame) -> list[Sighting]:
        """The faces that get an effect, steadied."""
        faces = [face for face in self._chosen(self._tracker.track(frame)) if self._effects_on(face)]
        self._memories = {face.number: self._memory_of(face) for face in faces}
        scene, sightings = scene_of(frame), []
        for face in faces:
            sighting = Sighting(frame, self._refined(frame, face), measure_light(frame, face, scene))
            for stabilizer in self._memories[face.number].stabilizers:
                sighting = stabilizer.steady_face(sighting)
            sightings.append(sighting)
        return sightings

    def start(self, sightings: Sequence[Sighting]) -> list[Started]:
        faces = [sighting.face for sighting in sightings]
        hidden = self._occluder.find(sightings[0].frame, faces) if self._occluder and faces else {}
        return [
            self._started(effect, sighting, hidden.get(sighting.face.number))
            for sighting in sightings
            for effect in self._effects_on(sighting.face)
        ]

    def finish(self, frame: Frame, started: Sequence[Started], *, visible: bool = True) -> None:
        """Steady the layers and, if they are to be `visible`, put them on the frame."""
        for job in started:  # first, since every layer is drawn from the frame before any edit
            if job.slot.keys is None:
                job.schedule.settle()
        sprites = [(job, job.slot.sprite(is_magnified(job.chart))) for job in started]
        if not visible:
            return
        for job, sprite in sorted(sprites, key=_depth):
            target = Behind(frame, job.occlusion) if job.occlusion else frame
            paste(target, job.chart, Sprite().towards(sprite, self._opacity(job)))
        for effect in self._effects:
            opacities = [self._opacity(job) for job in started if job.effect is effect]
            if effect.grade and opacities:
                effect.grade.apply(frame, max(opacities))

    def _started(self, effect: LoadedEffect, sighting: Sighting, occlusion: Occlusion | None) -> Started:
        frame, face = sighting.frame, sighting.face
        chart, memory = place_chart(effect.painter.chart, face), self._memories[face.number]
        stabilizers, batcher = memory.stabilizers, self._batchers[effect]

        def draw() -> Callable[[], Sprite]:
            view = effect.view(frame, chart, sighting.light, memory.haze.measure(frame, face))
            layer, time = batcher.draw(view), frame.time
            return lambda: _steadied(Drawing(effect.choice.effect, time, layer()), stabilizers)

        slot = Slot(np.array([*face.pose.angles, *sighting.light, frame.time]), draw)
        if effect in self._loops:
            self._loops[effect].add(slot, effect.phase(frame.time, face))
        else:
            memory.schedules[effect].add(slot)
        return Started(effect, chart, slot, memory.schedules[effect], occlusion)

    def _refined(self, frame: Frame, face: Face) -> Face:
        wanted = any(effect.painter.chart.lids_and_lips for effect in self._effects_on(face))
        return self._tracker.refine(frame, face) if wanted and hasattr(self._tracker, "refine") else face

    def _memory_of(self, face: Face) -> _Memory:
        if face.number in self._memories and not face.fresh:
            return self._memories[face.number]
        schedules = {
            effect: KeyFrames(self._tolerances[effect], self._look_ahead)
            if effect in self._tolerances
            else EveryFrame()
            for effect in self._effects
        }
        return _Memory([new() for new in self._stabilizer_types], schedules, SteadyHaze())

    def _opacity(self, job: Started) -> float:
        return self._settings.strength_of(job.effect.choice.effect.name) * job.chart.face.presence

    def _effects_on(self, face: Face) -> list[LoadedEffect]:
        return [effect for effect in self._effects if effect.choice.face in (None, face.number)]

    def _chosen(self, faces: list[Face]) -> list[Face]:
        wanted = self._settings.faces
        if wanted == "largest" and faces:
            largest = max(
                faces, key=lambda f: f.pose.scale * (LARGEST_MARGIN if f.number == self._largest else 1)
            )
            self._largest = largest.number
            return [largest]
        return [face for face in faces if isinstance(wanted, str) or face.number in wanted]


def _steadied(drawing: Drawing, stabilizers: Sequence[Stabilizer]) -> Sprite:
    for stabilizer in stabilizers:
        drawing = stabilizer.steady_layer(drawing)
    return Sprite.of(drawing.layer)


def _depth(drawn: tuple[Started, Sprite]) -> tuple[float, int, float]:
    """Far faces first; on each, the skin, then props that lie on the face, then those that stand off it.

    Paint goes on before a warp, which is how it comes to lie on the warped skin.
    """
    (_, chart, *_), sprite = drawn
    rank = ("skin", "warp", "plane", "billboard").index("warp" if sprite.shift else chart.spec.anchor)
    return chart.face.pose.scale, rank, -chart.depth
