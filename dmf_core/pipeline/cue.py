"""Asks each face's rig which parts of its effects show in this frame, and where."""

from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from dmf_core.charts import place_atlas
from dmf_core.interfaces import Cue, Rig
from dmf_core.pipeline.state import FrameState, Placement, Track
from dmf_core.plugins import plugin_manager


def cue(states: Iterator[FrameState]) -> Iterator[FrameState]:
    rigs: WeakKeyDictionary[Track, Rig] = WeakKeyDictionary()
    for state in states:
        for track, sighting in state.sightings.items():
            for effect in track.effects:
                chart, given = effect.painter.chart, Cue(sighting.face)
                if chart.rig:
                    rigs[track] = rigs.get(track) or plugin_manager().hook.dmf_rig()
                    given = rigs[track].cue(replace(sighting, effect=effect))
                strength = effect.choice.controls.strength_at(state.frame.time)
                if state.needs_layers and strength and not given.is_hidden:
                    place = np.array([*given.face.pose.angles, *sighting.light, state.frame.time])
                    atlas = place_atlas(chart, given.face)
                    state.placements.append(Placement(effect, track, sighting, atlas, place, given))
        yield state
