"""Finds the faces that get an effect, and measures the light on each."""

import math
from collections.abc import Iterator, Sequence

import cv2

from dmf_core.face import Face
from dmf_core.frame import Frame, Pixels
from dmf_core.hooks import StabilizerFactory
from dmf_core.interfaces import Finisher, Sighting, Tracker
from dmf_core.light import measure_black_level, measure_light, scene_of
from dmf_core.pipeline.loaded_effect import LoadedEffect
from dmf_core.pipeline.state import FrameState, Track
from dmf_core.plugins import named, with_defaults
from dmf_core.settings import Settings

# Another face must be this much wider to take over as the largest, or the effect would hop between equals.
LARGEST_MARGIN = 1.25
MEASURING_SECONDS = 0.15  # between measurements of the light and the black level, which change slowly
FLICKER_LEVELS = 1.0  # when the whole picture changes by this much, the light is measured at once


def track(
    states: Iterator[FrameState],
    effects: Sequence[LoadedEffect],
    settings: Settings,
    stabilizers: Sequence[StabilizerFactory],
) -> Iterator[FrameState]:
    tracker, wanted = with_defaults(named("dmf_trackers", settings.tracker)(), Tracker), settings.faces
    has_numbers = any(effect.choice.face for effect in effects)
    tracker.expect("numbered" if isinstance(wanted, tuple) or has_numbers else wanted)
    finishers = [named("dmf_finishers", name) for name in settings.finishers]
    tracks: dict[int, Track] = {}
    largest = 0
    for state in states:
        faces, state.at_cut = tracker.track(state.frame), tracker.at_cut
        if wanted == "largest" and faces:
            largest = _largest(faces, largest)
        earlier, tracks, scene = tracks, {}, scene_of(state.frame)
        for face in faces:
            chosen = wanted == "all" or face.number in ((largest,) if isinstance(wanted, str) else wanted)
            own = [effect for effect in effects if chosen and effect.choice.face in (None, face.number)]
            if not own:
                continue
            unbroken = None if face.fresh else earlier.get(face.number)
            tracks[face.number] = followed = unbroken or Track(
                own, [new() for new in stabilizers], [with_defaults(new(), Finisher) for new in finishers]
            )
            state.sightings[followed] = _sighting(state.frame, scene, face, followed, tracker)
        yield state


def _sighting(frame: Frame, scene: Pixels, face: Face, followed: Track, tracker: Tracker) -> Sighting:
    if is_due := abs(frame.time - followed.measured_at) > MEASURING_SECONDS:
        followed.black_level, followed.measured_at = measure_black_level(frame, face), frame.time
    if is_due or math.dist(cv2.mean(scene), followed.brightness) > FLICKER_LEVELS:
        followed.light, followed.brightness = measure_light(frame, face, scene), cv2.mean(scene)
    if any(effect.painter.chart.lids_and_lips for effect in followed.effects):
        face = tracker.refine(frame, face)
    return Sighting(frame, face, followed.light, black_level=followed.black_level)


def _largest(faces: list[Face], so_far: int) -> int:
    widths = {face.number: face.pose.scale for face in faces}
    return max(widths, key=lambda number: widths[number] * (LARGEST_MARGIN if number == so_far else 1))
