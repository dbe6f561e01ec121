"""Learns what an effect is, and where it sits, from before/after photos alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dmf_core import DmfError
from dmf_core.charts import place_chart
from dmf_core.effects.manifest import Anchor, ChartSpec
from dmf_core.frame import Rect, remap
from dmf_core.layer import ALPHA, COLOUR, Layer
from dmf_core.light import WHITE
from dmf_plugins.authoring.fitting import box_around, sized_chart
from dmf_plugins.authoring.pair_files import Pair
from dmf_plugins.authoring.pair_fit import fit_layer, fit_lut, misfit
from dmf_plugins.authoring.rendering.canvas import Canvas, Shot
from dmf_plugins.authoring.rendering.renderer import Renderer
from dmf_plugins.authoring.scoring import with_lut
from dmf_plugins.shared.stages import Notify, StageProgress

PROBE_PAIRS, FITTED_PAIRS = 16, 60
_REACH, _SIZE = (-1.8, -2.2, 1.8, 1.4), (224, 224)
_PANELS: tuple[Anchor, ...] = ("plane", "billboard")
_DEPTHS = (-0.3, -0.15, 0.0, 0.15, 0.3, 0.5)
# Each other way must fit clearly better than plain paint on the skin.
HANDICAP = 1.1


@dataclass(frozen=True)
class FittedLayer:
    """The layer that explains the pairs, as a part that the renderer can put on any face."""

    spec: ChartSpec
    layer: Layer
    variant: str | None = None
    glow = 0.0

    def draw(self, canvas: Canvas, shot: Shot) -> Layer:
        if canvas.chart and canvas.chart.spec == self.spec:
            return self.layer
        rect = Rect.around(canvas.points)
        points = remap(place_chart(self.spec, canvas.face).chart_points(rect), canvas.points - rect[:2])
        return remap(self.layer, points, outside=0)


def learn_from_pairs(
    pairs: Sequence[Pair], progress: StageProgress, notify: Notify, variants: Sequence[str] = ()
) -> tuple[Renderer, ChartSpec]:
    """What to teach the adapter, and the chart to teach it in."""
    lut = fit_lut(pairs)
    filtered = {
        variant: with_filter([pair for pair in pairs if pair.variant == variant][:FITTED_PAIRS], lut)
        for variant in variants or (None,)
    }
    rough = _best_fit(next(iter(filtered.values()))[:PROBE_PAIRS], progress)
    if not rough.drawn.any() and lut is None:
        raise DmfError("The pairs share no change. Each after must have the same effect in the same place.")
    spec = sized_chart(rough.spec.anchor, box_around(rough.drawn, rough.spec), rough.spec.centre, 256)
    white, parts = np.mean([pair.before.light[WHITE] for pair in pairs], 0), []
    for variant, own in filtered.items():
        layer = fit_layer(own, spec, rough.warps)
        layer[..., COLOUR] = np.minimum(_before_lut(layer, lut) / white, layer[..., ALPHA])
        parts.append(FittedLayer(spec, layer, variant))
    place = "lies on the skin" if spec.anchor == "skin" else "moves with the head"
    notify(f"From {len(pairs)} pairs: a fixed layer that {place}.")
    return Renderer([*parts], lut), spec


def with_filter(pairs: Sequence[Pair], lut: np.ndarray | None) -> list[Pair]:
    """The LUT goes on last, but fitting it first differs only in the effect's own colours."""
    if lut is None:
        return list(pairs)
    return [
        pair._replace(before=replace(pair.before, pixels=with_lut(pair.before.pixels, lut))) for pair in pairs
    ]


class _Fit(NamedTuple):
    error: float
    spec: ChartSpec
    warps: bool
    layer: Layer

    @property
    def drawn(self) -> np.ndarray:
        return np.abs(self.layer).max(2) > 0.01


def _best_fit(pairs: Sequence[Pair], progress: StageProgress) -> _Fit:
    """Fit a coarse layer in every kind of chart; the right one holds the effect still and so fits best."""

    def fit(spec: ChartSpec, warps: bool = False) -> _Fit:
        layer = fit_layer(pairs, spec, warps)
        handicap = HANDICAP if warps or spec.anchor != "skin" else 1
        return _Fit(handicap * sum(misfit(pair, spec, layer) for pair in pairs), spec, warps, layer)

    def panels(x: float, y: float, depths: Iterable[float]) -> list[_Fit]:
        return [
            fit(ChartSpec(anchor, _REACH, _SIZE, (x, y, round(z, 3)))) for z in depths for anchor in _PANELS
        ]

    progress("Placing the effect", 0)
    skin = ChartSpec("skin", _REACH, _SIZE)
    best = min([fit(skin), fit(skin, warps=True), *panels(0, 0, _DEPTHS)], key=lambda found: found.error)
    if best.spec.anchor == "skin" or not best.drawn.any():
        return best
    # A billboard turns about its centre, so try again with that on the effect.
    progress("Placing the effect", 0.5)
    x, y = np.reshape(box_around(best.drawn, best.spec), (2, 2)).mean(0).round(3).tolist()
    closer = panels(x, y, [best.spec.centre[2] + step for step in (-0.2, -0.1, 0, 0.1, 0.2)])
    return min([best, *closer], key=lambda found: found.error)


def _before_lut(layer: Layer, lut: np.ndarray | None) -> np.ndarray:
    """The layer's colour as it must be for the LUT to turn it into what the pairs show."""
    if lut is None:
        return layer[..., COLOUR]
    alpha = layer[..., ALPHA] + 1e-6
    wanted = colour = layer[..., COLOUR] / alpha
    for _ in range(6):
        colour = np.clip(colour + wanted - with_lut((colour * 255).round().astype(np.uint8), lut) / 255, 0, 1)
    return colour * alpha
