"""Plays a pack through the whole pipeline before any training, with the renderer in the model's place."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from dmf_core import Editor, Settings
from dmf_core.charts import place_chart
from dmf_core.effects.choice import Choice
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import FORMAT, ChartSpec, Manifest
from dmf_core.face import head
from dmf_core.interfaces import MAX_ANGLES, Painter, Tolerance, View
from dmf_core.layer import Layer
from dmf_core.light import SIDE
from dmf_core.pipeline import LoadedEffect
from dmf_core.sampler import Denoisers, Latent
from dmf_plugins.authoring.faces import posed
from dmf_plugins.authoring.lighting import lit_layer
from dmf_plugins.authoring.placing import charts_for, triggered
from dmf_plugins.authoring.rendering.canvas import Shot
from dmf_plugins.authoring.rendering.renderer import Renderer

_ART = Manifest(FORMAT, "art", "The art in assets/", "none", "<art>", ("art",))
_STEPS = np.array([0.03, 0.03, 0.05, 0.03, 0.03, 0.03, 0.05, 0.2, np.inf])  # see `Tolerance`


class ArtEditor(Editor):
    def __init__(self, renderers: list[Renderer], variant: str | None = None, all_out: bool = False) -> None:
        """`renderers` are `Renderer.for_each_chart`. With `all_out`, no part waits for its trigger."""
        self.settings, self.choices, self.effects = Settings(), [Choice(Effect(_ART, Path()))], []
        for renderer in renderers:
            charts = charts_for(renderer)
            for chart in charts:
                manifest = replace(
                    _ART,
                    variants=renderer.variants,
                    period=renderer.period,
                    chart=chart,
                    colour=renderer.pack.recolour,
                )
                part = Effect(manifest, Path(), instance=len(self.effects))
                choice = Choice(triggered(part) if all_out else part, variant or renderer.variant_for(0))
                self.effects.append(
                    LoadedEffect(choice, _ArtBackbone(renderer, charts[0]), self.settings.sampling)
                )


class _ArtBackbone:
    device = "cpu"

    def __init__(self, renderer: Renderer, drawn_in: ChartSpec) -> None:
        """The right one of a pair shows what is drawn in the left one's chart."""
        self.renderer, self.drawn_in = renderer, drawn_in

    def load(self, effect: Effect, variant: str | None = None) -> Painter:
        assert effect.manifest.chart
        return _ArtPainter(self, effect.manifest.chart, variant)


class _ArtPainter(Painter):
    latent_shape = (1, 1)
    uses_numpy = True

    def __init__(self, backbone: _ArtBackbone, chart: ChartSpec, variant: str | None) -> None:
        renderer, self._drawn_in = backbone.renderer, backbone.drawn_in
        self.chart, self.grade, self.reads_source = chart, renderer.lut, renderer.reads_source
        self.tolerance = None if renderer.reads_source else Tolerance(_STEPS, 4 * _STEPS)
        self._renderer, self._variant = renderer, variant

    def sigmas(self, steps: int) -> list[float]:
        return [1.0] * steps

    def denoisers(self, *views: View) -> Denoisers:
        return Denoisers(*[lambda latent, _: latent] * 3)

    def decode(self, latent: Latent, view: View) -> Layer:
        angles = np.clip(view.angles, np.negative(MAX_ANGLES), MAX_ANGLES)
        chart = place_chart(self._drawn_in, posed(head.POINTS, angles, 100))
        shot = Shot(self._variant, view.phase, view.light[SIDE].item())
        skin = np.median(view.source.reshape(-1, 3), 0).astype(np.float32) / 255
        return lit_layer(self._renderer.in_chart(chart, shot, view.source, skin), view.light)
