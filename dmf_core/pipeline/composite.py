"""Puts the layers on the frame, far ones first."""

from collections.abc import Iterator

from dmf_core.compositing.compositor import paste
from dmf_core.compositing.sprite import Sprite
from dmf_core.occlusion import Behind
from dmf_core.pipeline.state import FrameState, KeyFrame, Placement
from dmf_core.settings import Settings


def composite(states: Iterator[FrameState], settings: Settings) -> Iterator[FrameState]:
    enlarged: dict[KeyFrame, Sprite] = {}
    for state in states:
        if state.is_shown:
            magnified = {key for p in state.placements if p.atlas.paint.is_magnified for key in p.keys}
            enlarged = {key: enlarged.get(key) or key.sprite.enlarged() for key in magnified}
            for placement in sorted(state.placements, key=_depth):
                _paste(state, placement, enlarged, settings.strength_of(placement.effect.choice.effect.name))
        yield state


def _paste(
    state: FrameState, placement: Placement, enlarged: dict[KeyFrame, Sprite], strength: float
) -> None:
    sighting, atlas = placement.sighting, placement.atlas
    first, second = (enlarged[key] if atlas.paint.is_magnified else key.sprite for key in placement.keys)
    sprite = Sprite().towards(first.towards(second, placement.share), strength * sighting.face.presence)
    occlusion = state.occlusions.get(sighting.face.number)
    target = Behind(state.frame, occlusion) if occlusion else state.frame
    paste(target, atlas, sprite, placement.effect.lift_for(sighting.black_level))


def _depth(placement: Placement) -> tuple[float, int, float]:
    """Far faces first; on each, the skin, then props that lie on the face, then those that stand off it.

    Paint goes on before a warp, which is how it comes to lie on the warped skin.
    """
    chart, warps = placement.atlas.paint, any(key.sprite.displacement for key in placement.keys)
    rank = ("skin", "warp", "plane", "billboard").index("warp" if warps else chart.spec.anchor)
    return chart.face.pose.scale, rank, -chart.depth
