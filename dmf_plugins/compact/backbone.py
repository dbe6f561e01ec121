"""The compact model behind the sampler's interface."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import torch
from torch import Tensor

from dmf_core import layer
from dmf_core.charts import blank_source
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.interfaces import Painter, View
from dmf_core.layer import Layer
from dmf_core.light import NEUTRAL
from dmf_core.sampler import Denoisers, geometric_sigmas, inference_dtype, pick_device, seeded_noise
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.graph_cache import graph_path, load_graph, save_graph
from dmf_plugins.compact.names import BASE_ID, NAME
from dmf_plugins.compact.network import LATENT_SCALE, SIGMA_MAX, SIGMA_MIN, Denoiser
from dmf_plugins.compact.residue import without_residue
from dmf_plugins.compact.text_model import Drawer, TextModel, condition_of, drawer_inputs
from dmf_plugins.compact.tolerance import measure_tolerance
from dmf_plugins.compact.weights import load_base
from dmf_plugins.looks.painter import LookPainter
from dmf_plugins.shared.adapter_file import blaming, chart_of, variant_row
from dmf_plugins.shared.look_base import is_look

FAINTEST_REFINED = 0.06  # in a latent; the image model would speckle bare skin and eat into faint glass
GPU_BATCH = 16


class CompactBackbone:
    """Builds the shared model only when something needs it; a cached graph does not."""

    def __init__(self, device: str = "auto", *, graphs: bool = True) -> None:
        self.device = pick_device(device)
        self.dtype = inference_dtype(self.device)
        self.uses_graphs = graphs and self.device.type == "cpu"

    @cached_property
    def base(self) -> Denoiser:
        return load_base()

    @cached_property
    def image_model(self) -> Denoiser:
        return self.base.for_inference(self.device, self.dtype)

    def load(self, effect: Effect, variant: str | None = None) -> Painter:
        if is_look(effect):
            return LookPainter.of(effect, variant, self.device)
        manifest, path = effect.manifest, effect.adapter_file(NAME, BASE_ID)
        chart, row = chart_of(effect), variant_row(effect, variant)
        graph = graph_path(manifest.adapters[NAME], chart, len(manifest.variants), self.dtype)
        # A graph is only made from an adapter that has been checked.
        cached = load_graph(graph) if self.uses_graphs else None
        adapter = Adapter.read(path) if cached else read_adapter(effect, self.base)
        painter = CompactPainter(self, adapter, chart, row)
        painter.text_model = cached or self._text_model(painter, adapter, graph if self.uses_graphs else None)
        painter.tolerance = painter.text_model.tolerance
        return painter

    @torch.no_grad()
    def _text_model(self, painter: "CompactPainter", adapter: Adapter, graph: Path | None) -> TextModel:
        drawer = Drawer(adapter.merged_into(self.base).for_inference(self.device, self.dtype))
        noise = SIGMA_MAX * seeded_noise(painter.latent_shape, 0).to(self.device)

        def inputs(view: View) -> tuple[Tensor, ...]:
            return drawer_inputs(noise, [view], adapter.mask, painter.tokens)

        blank = View(blank_source(painter.chart), NEUTRAL, (0, 0, 0), 0)
        tolerance = measure_tolerance(
            lambda view: painter.decode(drawer(*inputs(view)), view), painter.chart, adapter.mask
        )
        return save_graph(graph, drawer, inputs(blank), tolerance) if graph else TextModel(drawer, tolerance)


def read_adapter(effect: Effect, base: Denoiser) -> Adapter:
    path = effect.adapter_file(NAME, BASE_ID)
    with blaming(effect):
        return Adapter.load(path, base, max(1, len(effect.manifest.variants)))


class CompactPainter(Painter):
    text_model: TextModel

    def __init__(self, backbone: CompactBackbone, adapter: Adapter, chart: ChartSpec, variant: int) -> None:
        self.chart = chart
        self.grade = None if adapter.lut is None else adapter.lut.numpy()
        self.latent_shape = (1, layer.CHANNELS, chart.size[1], chart.size[0])
        self.reads_source = adapter.mask.source
        self.batch_size = 1 if backbone.device.type == "cpu" else GPU_BATCH
        self.tokens = torch.stack([adapter.identifier, adapter.variants[variant]])[None].to(backbone.device)
        self._backbone, self._mask, self._used = backbone, adapter.mask, adapter.channels.tolist()

    def sigmas(self, steps: int) -> list[float]:
        return geometric_sigmas(SIGMA_MAX, SIGMA_MIN, steps)

    def denoisers(self, *views: View) -> Denoisers:
        drawn: Tensor | None = None

        def text(latent: Tensor, _: float) -> Tensor:
            nonlocal drawn
            # The view decides an effect, so the best estimate is the same at every noise level. An adapter
            # that reads the latent at low noise feeds on its own errors.
            drawn = self.text_model.network(*drawer_inputs(latent, views, self._mask, self.tokens))
            return drawn

        def image(latent: Tensor, sigma: float, has_source: bool = True) -> Tensor:
            model, conditional = self._backbone.image_model, condition_of(views, latent.device)
            condition = replace(conditional, has_source=conditional.has_source * has_source)
            no_text = model.no_text.expand(len(views), -1, -1)
            clean = model(latent, latent.new_full([len(views)], sigma), condition, no_text)
            if drawn is None:
                return clean
            return torch.where(torch.minimum(clean.abs(), drawn.abs()) < FAINTEST_REFINED, drawn, clean)

        return Denoisers(text, image, partial(image, has_source=False))

    def decode(self, latent: Tensor, view: View) -> Layer:
        return without_residue(latent[0].cpu().numpy() / LATENT_SCALE, self._used)
