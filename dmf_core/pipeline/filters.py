"""Applies the effects' LUTs. One belongs to the shot, so it stays when its face turns away or leaves."""

import math
from collections.abc import Iterator, Sequence

from dmf_core.pipeline.loaded_effect import LoadedEffect
from dmf_core.pipeline.state import FrameState
from dmf_core.settings import Settings

FADE_SECONDS = 0.5  # for a face that appears within a shot


def filter_shots(
    states: Iterator[FrameState], effects: Sequence[LoadedEffect], settings: Settings
) -> Iterator[FrameState]:
    first_seen: dict[LoadedEffect, float] = {}
    for index, state in enumerate(states):
        if new_shot := state.at_cut or not index:
            first_seen.clear()
        for effect in (effect for track in state.sightings for effect in track.effects):
            first_seen.setdefault(effect, -math.inf if new_shot else state.frame.time)
        for effect in effects:
            if effect.lut and effect in first_seen and state.is_shown:
                share = min(abs(state.frame.time - first_seen[effect]) / FADE_SECONDS, 1)
                if share := share * effect.choice.controls.strength_at(state.frame.time):
                    state.frame.apply_lut(effect.lut, share * settings.strength_of(effect.choice.effect.name))
        yield state
