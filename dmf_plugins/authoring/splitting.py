"""Splits a pack into one for each chart. Parts that move or react differently can't share one."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from dmf_core import DmfError
from dmf_core.effects.manifest import ChartSpec, RigSpec
from dmf_plugins.authoring.pack import Makeup, Model, Pack, Sticker, Warp
from dmf_plugins.reactions.anchors import FOLLOWED, PAIRS, at_rest

MAX_CHARTS = 6

AnyPart = Warp | Makeup | Model | Sticker


def chart_key(part: AnyPart) -> tuple[object, ...]:
    """Alike for the parts of one chart."""
    return part.chart, rig_of(part), isinstance(part, Sticker) and part.at in PAIRS


def rig_of(part: AnyPart) -> RigSpec | None:
    """For a pair, that of the left one."""
    rig = RigSpec(when=part.when, does=part.does)
    if isinstance(part, Sticker | Model):
        at = PAIRS.get(part.at, (part.at,))[0]
        follows = at if at in FOLLOWED else None
        rig = replace(rig, follows=follows, hang=part.hang, behind_head=part.behind_head)
        if follows or part.hang or part.does == "grow":
            rig = replace(rig, pivot=tuple(at_rest(at).round(3).tolist()))
    return None if rig == RigSpec() else rig


def split_pack(pack: Pack) -> list[Pack]:
    """The first has the filter."""
    groups = defaultdict(list)
    for part in pack.parts:
        groups[chart_key(part)].append(part)
    if len(groups) > MAX_CHARTS:
        raise DmfError(
            f"The pack needs {len(groups)} charts, and the limit is {MAX_CHARTS}. "
            "Parts share one only if they have the same `chart`, and move and react alike."
        )
    packs = [_of_parts(pack, parts) for parts in groups.values()] or [pack]
    return [packs[0], *(replace(each, filter=None) for each in packs[1:])]


def rigged(chart: ChartSpec, pack: Pack) -> list[ChartSpec]:
    """The fitted chart of one of `split_pack`'s packs with its rig, and for a pair also the right one's."""
    if not pack.parts or not (rig := rig_of(part := pack.parts[0])):
        return [chart]
    rig = rig if any(rig.pivot) else replace(rig, pivot=chart.centre)  # the controls size it about its pivot
    chart = replace(chart, rig=rig)
    if not (isinstance(part, Sticker) and part.at in PAIRS):
        return [chart]
    left, right = PAIRS[part.at]

    def across(point: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(np.round(point + at_rest(right) - at_rest(left), 3).tolist())

    twin = replace(rig, follows=right, pivot=across(rig.pivot))
    return [chart, replace(chart, centre=across(chart.centre), rig=twin)]


def _of_parts(pack: Pack, parts: list[AnyPart]) -> Pack:
    kinds = {"warp": Warp, "makeup": Makeup, "model": Model, "sticker": Sticker}
    chosen = {key: tuple(part for part in parts if isinstance(part, kind)) for key, kind in kinds.items()}
    hints = pack.hints_for(parts[0])
    is_aside = isinstance(parts[0], Sticker | Model) and parts[0].at.endswith(("iris", "lobe", *PAIRS))
    return replace(pack, **chosen, chart=hints, charts={}, symmetric=pack.symmetric and not is_aside)
