"""The compact model behind the sampler's interface."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from dmf_core import layer
from dmf_core.devices import fast_dtype, pick_device
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.errors import DmfError
from dmf_core.interfaces import View
from dmf_core.layer import Layer
from dmf_core.sampler import Denoise, Denoisers, geometric_sigmas
from dmf_plugins.compact import BASE_ID, NAME
from dmf_plugins.compact.adapter import Adapter
from dmf_plugins.compact.network import LATENT_SCALE, MAX_ANGLES, SIGMA_MAX, SIGMA_MIN, Condition, Denoiser
from dmf_plugins.compact.weights import load_base

FAINTEST = 0.006  # what is weaker than this is the model's rounding, and must not touch the frame


class CompactBackbone:
    def __init__(self, device: str = "auto") -> None:
        self.device = pick_device(device)
        self._base = load_base()
        self._image_model = self._base.for_inference(self.device, fast_dtype(self.device))

    def load(self, effect: Effect, variant: str | None = None) -> "CompactPainter":
        manifest, adapter = effect.manifest, read_adapter(effect, self._base)
        if manifest.chart is None:
            raise DmfError(f"The effect {effect.name} has an adapter but no [chart]. Train it again.")
        if variant is not None and variant not in manifest.variants:
            raise DmfError(f"The effect {effect.name} has no variant {variant!r}.")
        row = manifest.variants.index(variant) if variant else 0
        return CompactPainter(self._base, self._image_model, adapter, manifest.chart, row, self.device)


def read_adapter(effect: Effect, base: Denoiser) -> Adapter:
    path = effect.adapter_file(NAME, BASE_ID)
    try:
        return Adapter.load(path, base, max(1, len(effect.manifest.variants)))
    except DmfError as error:
        raise DmfError(f"The adapter of the effect {effect.name} does not fit: {error}.") from error


class CompactPainter:
    def __init__(
        self,
        base: Denoiser,
        image_model: Denoiser,
        adapter: Adapter,
        chart: ChartSpec,
        variant: int,
        device: torch.device,
    ) -> None:
        self.chart = chart
        self.grade = None if adapter.grade is None else adapter.grade.numpy()
        self.latent_shape = (1, layer.CHANNELS, chart.size[1], chart.size[0])
        self._device = device
        self._text_model = adapter.merged_into(base).for_inference(device, fast_dtype(device))
        self._image_model = image_model
        self._tokens = torch.stack([adapter.identifier, adapter.variants[variant]])[None].to(device)
        self._senses = adapter.senses
        self._unused = np.flatnonzero(adapter.channels.numpy() == 0)

    def sigmas(self, steps: int) -> list[float]:
        return geometric_sigmas(SIGMA_MAX, SIGMA_MIN, steps)

    def denoisers(self, view: View) -> Denoisers:
        def row(values: object) -> Tensor:
            return torch.tensor(np.array([values], np.float32), device=self._device)

        def image_control(condition: Condition) -> Denoise:
            no_text = self._image_model.no_text[None]
            return lambda latent, sigma: self._image_model(latent, row(sigma), condition, no_text)

        def condition_of(view: View) -> Condition:
            source = row(view.source).permute(0, 3, 1, 2) / 255
            angles = np.clip(view.angles, np.negative(MAX_ANGLES), MAX_ANGLES)
            return Condition(source, row(view.light), row(angles), row([view.phase]), row([1]))

        seeing, noticed = condition_of(view), condition_of(self._senses.noticed(view))
        return Denoisers(
            # The view decides an effect, so the best estimate is the same at every noise level. An adapter
            # that reads the latent at low noise feeds on its own errors.
            text=lambda latent, sigma: self._text_model.draw(latent, noticed, self._tokens),
            image=image_control(seeing),
            blind=image_control(replace(seeing, has_source=row([0]))),
        )

    def decode(self, latent: Tensor, view: View) -> Layer:
        planes = torch.nn.functional.hardshrink(latent[0] / LATENT_SCALE, FAINTEST).cpu().numpy()
        planes[self._unused] = 0
        return np.ascontiguousarray(planes.transpose(1, 2, 0))
