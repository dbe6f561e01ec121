"""Puts the layers on the frame, far ones first."""

from collections.abc import Iterator
from dataclasses import replace

from dmf_core.compositing.compositor import blend, clear_of
from dmf_core.compositing.element import Element, place
from dmf_core.compositing.sprite import Sprite
from dmf_core.occlusion import Behind
from dmf_core.pipeline.state import FrameState, Placement
from dmf_core.settings import Settings


def composite(states: Iterator[FrameState], settings: Settings) -> Iterator[FrameState]:
    enlarged: dict[Sprite, Sprite] = {}
    for state in states:
        if state.needs_layers:  # finishers warm up too
            magnified = {each for p in state.placements if p.atlas.paint.is_magnified for each in p.sprites}
            enlarged = {each: enlarged.get(each) or each.enlarged() for each in magnified}
            placements = sorted(state.placements, key=_depth)
            # All are made before any is blended, since finishers measure the source.
            elements = [_element(each, enlarged, settings) for each in placements]
            for placement, element in zip(placements, elements, strict=True) if state.is_shown else ():
                face, black_level = placement.sighting.face, placement.sighting.black_level
                occlusion = state.occlusions.get(face.number)
                target = Behind(state.frame, occlusion) if occlusion else state.frame
                element = clear_of(element, face, occlusion) if occlusion else element
                blend(target, face, element, placement.effect.lift_for(black_level))
        yield state


def _element(placement: Placement, enlarged: dict[Sprite, Sprite], settings: Settings) -> Element:
    sighting = replace(placement.sighting, effect=placement.effect)
    atlas, finishers = placement.atlas, placement.track.finishers
    first, second = (enlarged[each] if atlas.paint.is_magnified else each for each in placement.sprites)
    choice, presence = placement.effect.choice, placement.cue.face.presence * atlas.anchor.opacity
    strength = settings.strength_of(choice.effect.name) * choice.controls.strength_at(sighting.frame.time)
    sprite = first.towards(second, placement.share)
    for finisher in finishers:
        atlas = finisher.fit(sighting, atlas, sprite)
        sprite = finisher.shade(sighting, atlas, sprite)
    element = place(sighting.frame, atlas, Sprite().towards(sprite, strength * presence))
    for finisher in finishers:
        element = finisher.finish(sighting, atlas, element)
    return placement.cue.clip(element) if placement.cue.clip else element


def _depth(placement: Placement) -> tuple[float, int, float]:
    """Far faces first; on each, the skin, then props that lie on the face, then those that stand off it.

    Paint goes on before a warp, which is how it comes to lie on the warped skin.
    """
    chart, warps = placement.atlas.paint, any(sprite.displacement for sprite in placement.sprites)
    anchor = "skin" if chart.spec.matte else chart.spec.anchor  # a dye changes the person, and no prop
    rank = ("skin", "warp", "plane", "billboard").index("warp" if warps else anchor)
    return placement.sighting.face.pose.scale, rank, -chart.depth
