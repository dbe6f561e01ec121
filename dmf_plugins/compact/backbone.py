"""The compact model, and the looks beside it, as one backbone."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors.numpy import load_file

from dmf_core.charts import SOURCE_STEP
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.interfaces import Painter
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.names import BASE_FILE, BASE_ID, IMAGE_GRAPH, NAME, PATCH, SHALLOW_GRAPH, TEXT_GRAPH
from dmf_plugins.compact.painter import CompactPainter
from dmf_plugins.looks.painter import LookPainter
from dmf_plugins.shared.adapter_file import blaming, chart_of, variant_row
from dmf_plugins.shared.look_base import is_look
from dmf_plugins.shared.networks import (
    Network,
    Weights,
    cached_network,
    torch_device,
    torch_network,
)

if TYPE_CHECKING:
    import torch

GPU_BATCH = 16


class CompactBackbone:
    def __init__(self, device: str = "auto") -> None:
        self.torch_device: torch.device | None = torch_device(device)
        self.device = str(self.torch_device or "cpu")

    def load(self, effect: Effect, variant: str | None = None) -> Painter:
        if is_look(effect):
            return LookPainter.of(effect, variant, self.torch_device)
        adapter, chart, row = read_adapter(effect), chart_of(effect), variant_row(effect, variant)
        named = effect.manifest.adapters[NAME]
        graph = TEXT_GRAPH if adapter.positions is None else SHALLOW_GRAPH
        text_model = self._network(graph, named, lambda: adapter.merged_into(load_file(BASE_FILE)), chart)
        image_model = cache(
            partial(self._network, IMAGE_GRAPH, BASE_ID, partial(load_file, BASE_FILE), chart)
        )
        painter = CompactPainter(adapter, chart, row, text_model, image_model)
        code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        painter.identity = named, chart, row, self.device, code
        painter.batch_size = GPU_BATCH if self.torch_device else 1
        return painter

    def _network(self, graph: Path, key: object, weights: Callable[[], Weights], chart: ChartSpec) -> Network:
        if not (device := self.torch_device):
            width, height = chart.size
            sizes = {
                "height": height,
                "width": width,
                "rows": height // SOURCE_STEP,
                "columns": width // SOURCE_STEP,
                "patch_rows": height // PATCH,
                "patch_columns": width // PATCH,
            }
            return cached_network(key, graph, weights, sizes)
        from dmf_plugins.compact.modules import Drawer, Refiner
        from dmf_plugins.compact.shallow import ShallowDrawer
        from dmf_plugins.compact.weights import model_of
        from dmf_plugins.shared.torch_devices import inference_dtype

        model = model_of(weights()).for_inference(device, inference_dtype(device))
        module = {TEXT_GRAPH: Drawer, SHALLOW_GRAPH: ShallowDrawer, IMAGE_GRAPH: Refiner}[graph]
        return torch_network(module(model), device)


def read_adapter(effect: Effect) -> Adapter:
    path = effect.adapter_file(NAME, BASE_ID)
    with blaming(effect):
        return Adapter.load(
            path, load_file(BASE_FILE), max(1, len(effect.manifest.variants)), chart_of(effect).size
        )
