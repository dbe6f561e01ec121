"""One video's way through track, chart, sample, stabilize and composite."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from typing import TYPE_CHECKING, NamedTuple

from dmf_core.charts import Chart, place_chart
from dmf_core.composite import composite
from dmf_core.face import Face
from dmf_core.frame import Frame
from dmf_core.grade import Grade
from dmf_core.interfaces import Drawing, Occluder, Sighting, Stabilizer, Tracker
from dmf_core.layer import SHIFT, Layer
from dmf_core.light import measure_light, scene_of
from dmf_core.occlusion import Behind, Occlusion
from dmf_core.plugins import named
from dmf_core.settings import Settings

if TYPE_CHECKING:
    from dmf_core.drawing import LoadedEffect

# Another face must be this much wider to take over as the largest, or the effect would hop between equals.
LARGEST_MARGIN = 1.25


class Started(NamedTuple):
    """A layer that is being drawn."""

    effect: LoadedEffect
    chart: Chart
    stabilizers: Sequence[Stabilizer]
    layer: Future[Layer]
    occlusion: Occlusion | None


class Pipeline:
    """Frames go through `follow`, `start` and `finish` in order; later ones may start before one finishes."""

    def __init__(self, effects: Sequence[LoadedEffect], settings: Settings) -> None:
        self._effects, self._settings = effects, settings
        self._grades = {
            effect: Grade(effect.painter.grade) for effect in effects if effect.painter.grade is not None
        }
        self._tracker: Tracker = named("dmf_trackers", settings.tracker)()
        self._occluder: Occluder | None = None
        if settings.occluder != "none":
            self._occluder = named("dmf_occluders", settings.occluder)()
        self._stabilizer_types = [named("dmf_stabilizers", name) for name in settings.stabilizers]
        self._stabilizers: dict[int, list[Stabilizer]] = {}
        self._largest = 0

    def follow(self, frame: Frame) -> list[Sighting]:
        """The faces that get an effect, steadied."""
        faces = [face for face in self._chosen(self._tracker.track(frame)) if self._effects_on(face)]
        self._stabilizers = {
            face.number: self._stabilizers.get(face.number) or [new() for new in self._stabilizer_types]
            for face in faces
        }
        scene, sightings = scene_of(frame), []
        for face in faces:
            sighting = Sighting(frame, face, measure_light(frame, face, scene))
            for stabilizer in self._stabilizers[face.number]:
                sighting = stabilizer.steady_face(sighting)
            sightings.append(sighting)
        return sightings

    def start(self, sightings: Sequence[Sighting], pool: Executor) -> list[Started]:
        """Hand each layer to the model. All are drawn from the frame before any edit."""
        started, faces = [], [sighting.face for sighting in sightings]
        hidden = self._occluder.find(sightings[0].frame, faces) if self._occluder and faces else {}
        for sighting in sightings:
            number = sighting.face.number
            for effect in self._effects_on(sighting.face):
                chart = place_chart(effect.painter.chart, sighting.face)
                layer = pool.submit(effect.draw, effect.view(sighting.frame, chart, sighting.light))
                started.append(Started(effect, chart, self._stabilizers[number], layer, hidden.get(number)))
        return started

    def finish(self, frame: Frame, started: Sequence[Started], *, visible: bool = True) -> None:
        """Steady the layers and, if they are to be `visible`, put them on the frame."""
        layers = [(job, _steadied(job, frame.time)) for job in started]
        if not visible:
            return
        for job, layer in sorted(layers, key=lambda drawn: _depth((drawn[0].chart, drawn[1]))):
            opacity = self._settings.strength * job.chart.face.presence
            target = Behind(frame, job.occlusion) if job.occlusion else frame
            composite(target, job.chart, layer if opacity == 1 else layer * opacity)
        for effect, grade in self._grades.items():
            if presences := [job.chart.face.presence for job in started if job.effect is effect]:
                grade.apply(frame, self._settings.strength * max(presences))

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


def _steadied(job: Started, time: float) -> Layer:
    drawing = Drawing(job.effect.choice.effect, time, job.layer.result())
    for stabilizer in job.stabilizers:
        drawing = stabilizer.steady_layer(drawing)
    return drawing.layer


def _depth(drawn: tuple[Chart, Layer]) -> tuple[float, bool, int]:
    """Far faces first; on each, warps, skin, props that lie on the face, then those that stand off it."""
    chart, layer = drawn
    on_the_face = ("skin", "plane", "billboard").index(chart.spec.anchor)
    return chart.face.pose.scale, not layer[::8, ::8, SHIFT].any(), on_the_face
