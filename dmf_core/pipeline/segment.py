"""Finds what is in front of each face."""

from collections.abc import Iterator

from dmf_core.interfaces import Occluder
from dmf_core.pipeline.state import FrameState
from dmf_core.plugins import named


def segment(states: Iterator[FrameState], occluder_name: str) -> Iterator[FrameState]:
    occluder: Occluder | None = None if occluder_name == "none" else named("dmf_occluders", occluder_name)()
    for state in states:
        if occluder and state.sightings and state.needs_layers:
            faces = [sighting.face for sighting in state.sightings.values()]
            state.occlusions.update(occluder.find(state.frame, faces))
        yield state
