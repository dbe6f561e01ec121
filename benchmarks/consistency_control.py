"""The control of consistency.py: the renderer that taught the model, on the same track and frames."""

from dataclasses import replace
from functools import cache

import numpy as np

from dmf_core.frame import ArrayFrame, Rect
from dmf_core.interfaces import Sighting
from dmf_core.light import NEUTRAL
from dmf_core.plugins import named
from dmf_plugins.authoring.pack import read_pack
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.evaluation.comparison import compare
from dmf_plugins.recognition.embedders import dlib_embedder
from dmf_plugins.shared.portraits import Portrait
from dmf_plugins.shared.trackers import new_tracker

PAIRS = 3  # of neighbouring frames in each clip; path tracing them all would take a quarter of an hour
FACE = 1


@cache
def renderer_of(effect):
    return Renderer.of_pack(read_pack(effect / "assets"), effect / "assets")


def smoothed(frames, settings):
    """Each frame with the first face, as the editor follows it."""
    tracker = new_tracker("numbered", settings.tracker)
    stabilizers = [named("dmf_stabilizers", name)() for name in settings.stabilizers]
    for frame in frames:
        face = next((face for face in tracker.track(frame) if face.number == FACE), None)
        sighting = Sighting(frame, face, NEUTRAL)
        for stabilizer in stabilizers if face else ():
            sighting = stabilizer.steady_face(sighting)
        yield frame, sighting.face


def against_renderer(video, sources, editor, effect):
    """Scores of both, before any encoding."""
    own = [[source for source in faces if source.number == FACE] for faces in sources]
    followed = [index for index, faces in enumerate(own) if faces and faces[0].flow]
    seconds = [followed[round(place)] for place in np.linspace(0, len(followed) - 1, PAIRS)]
    chosen = {index - 1: [replace(own[index - 1][0], flow=None)] for index in seconds}
    chosen |= {index: own[index] for index in seconds}
    renderer = renderer_of(effect)

    def rendered(frame, face):
        portrait = Portrait("", frame.read(Rect(0, 0, frame.width, frame.height)), face)
        phase = frame.time / renderer.period % 1 if renderer.period else 0.0
        return ArrayFrame(renderer.on_photo(portrait, Shot(next(iter(renderer.variants), None), phase=phase)))

    tracked = enumerate(smoothed(video.frames(), editor.settings))
    edited = enumerate(editor.edit(video.frames()))
    edits = {
        "The renderer": [(chosen[index], rendered(*seen)) for index, seen in tracked if index in chosen],
        "The model": [(chosen[index], frame) for index, (frame, _) in edited if index in chosen],
    }
    return {name: compare(pairs, dlib_embedder()).overall for name, pairs in edits.items()}
