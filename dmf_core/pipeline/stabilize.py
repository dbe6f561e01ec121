"""Runs each face's stabilizers: on its mesh and light before the model, and on its layers after it."""

from collections.abc import Iterator
from dataclasses import replace

from dmf_core.compositing.sprite import Sprite
from dmf_core.interfaces import Drawing
from dmf_core.layer import Layer
from dmf_core.pipeline.state import FrameState, KeyFrame, Placement

RECOLOURING_SECONDS = 0.2, 5.0  # the shortest and the longest wait


def stabilize_faces(states: Iterator[FrameState]) -> Iterator[FrameState]:
    for state in states:
        for track in state.sightings:
            for stabilizer in track.stabilizers:
                state.sightings[track] = stabilizer.steady_face(state.sightings[track])
        yield state


def stabilize_layers(states: Iterator[FrameState]) -> Iterator[FrameState]:
    for state in states:
        for placement in state.placements:
            for key in placement.keys:
                if key.layer is not None:
                    drawing = Drawing(
                        placement.effect.choice.effect, key.time, key.layer, is_exact=key.is_exact
                    )
                    for stabilizer in placement.track.stabilizers:
                        drawing = stabilizer.steady_layer(drawing)
                    key.layer = None
                    _recolour(placement, key, drawing.layer)
                elif key.to_recolour and state.frame.time >= key.to_recolour[0]:
                    _recolour(placement, key, key.to_recolour[1])
            placement.sprites = tuple(key.sprite for key in placement.keys)
        yield state


def _recolour(placement: Placement, key: KeyFrame, layer: Layer) -> None:
    sighting = replace(placement.sighting, effect=placement.effect)
    if placement.effect.choice.follows_hair:  # whose colour is a mean, which changes less and less
        now, (least, most) = sighting.frame.time, RECOLOURING_SECONDS
        key.to_recolour = now + min(max(now - key.time, least), most), layer
    for finisher in placement.track.finishers:
        layer = finisher.recolour(sighting, layer)
    key.sprite = Sprite.of(layer)
