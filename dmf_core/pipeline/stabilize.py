"""Runs each face's stabilizers: on its mesh and light before the model, and on its layers after it."""

from collections.abc import Iterator
from dataclasses import replace

from dmf_core.compositing.sprite import Sprite
from dmf_core.interfaces import Drawing
from dmf_core.pipeline.state import FrameState


def stabilize_faces(states: Iterator[FrameState]) -> Iterator[FrameState]:
    for state in states:
        for track in state.sightings:
            for stabilizer in track.stabilizers:
                state.sightings[track] = stabilizer.steady_face(state.sightings[track])
        yield state


def stabilize_layers(states: Iterator[FrameState]) -> Iterator[FrameState]:
    for state in states:
        for placement, key in ((each, key) for each in state.placements for key in each.keys):
            if key.layer is not None:
                drawing = Drawing(placement.effect.choice.effect, key.time, key.layer, is_exact=key.is_exact)
                for stabilizer in placement.track.stabilizers:
                    drawing = stabilizer.steady_layer(drawing)
                layer, sighting = drawing.layer, replace(placement.sighting, effect=placement.effect)
                for finisher in placement.track.finishers:
                    layer = finisher.recolour(sighting, layer)
                key.layer, key.sprite = None, Sprite.of(layer)
        yield state
