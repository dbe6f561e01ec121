"""Finds each person's mattes, and what is in front of their face."""

from collections.abc import Iterator
from dataclasses import replace

from dmf_core.interfaces import Occluder, Segmenter
from dmf_core.pipeline.state import FrameState
from dmf_core.plugins import named, plugin_manager


def segment(states: Iterator[FrameState], occluder_name: str) -> Iterator[FrameState]:
    segmenter: Segmenter | None = plugin_manager().hook.dmf_segmenter()
    occluder: Occluder | None = None if occluder_name == "none" else named("dmf_occluders", occluder_name)()
    for state in states:
        if state.sightings and state.needs_layers:
            faces = [sighting.face for sighting in state.sightings.values()]
            faces = list(segmenter.segment(state.frame, faces)) if segmenter else faces
            for (track, sighting), face in zip(state.sightings.items(), faces, strict=True):
                state.sightings[track] = replace(sighting, face=face)
            state.occlusions.update(occluder.find(state.frame, faces) if occluder else {})
        yield state
