"""A look behind the sampler's interface."""

import copy
from functools import cache, cached_property

import cv2
import numpy as np
import torch
from torch import Tensor

from dmf_core import DmfError, layer
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import remap
from dmf_core.interfaces import Painter, Tolerance, View
from dmf_core.layer import Layer
from dmf_core.sampler import Denoise, Denoisers
from dmf_plugins.image_control.condition import (
    CELL,
    Condition,
    Person,
    cells_of,
    coarseness,
    person_in,
    place_of,
    window_points,
)
from dmf_plugins.image_control.denoiser import CHANNELS, TINT, Denoiser, load_denoiser, sigmas
from dmf_plugins.looks.adapter import LookAdapter
from dmf_plugins.looks.latents import at_chart_size, in_range, support_of
from dmf_plugins.mattes.mattes import WindowMattes
from dmf_plugins.shared.adapter_file import chart_of, variant_row

FAINTEST = 0.006  # what is weaker than this is the model's rounding
LIKELY = 0.15  # of a coarse matte; the layer is cleared far from it, which saves compositing there
# Seconds to hold a layer and to blend two. A matte follows the person by itself; teeth and lids move fast.
MATTE_SECONDS, SKIN_SECONDS = (0.25, 0.4), (0.07, 0.15)
NEW_LIGHT = (
    0.35  # a look that ignores the pixels is drawn again only when the light's white changes this much
)

shared_denoiser = cache(load_denoiser)


class LookPainter(Painter):
    has_black_level = True  # it was learnt from photos, so it has a camera's blur already
    animated = False

    def __init__(
        self, base: Denoiser, adapter: LookAdapter, chart: ChartSpec, variant: int, device: torch.device
    ) -> None:
        self.chart, self.steps = chart, adapter.steps
        self.grade = None if adapter.lut is None else adapter.lut.numpy()
        self.latent_shape = (1, CHANNELS, *(CELL * side for side in cells_of(chart)))
        self.tolerance = _tolerance(chart, adapter)
        self._base, self._adapter, self._device = base, adapter, device
        self._text_model = adapter.merged_into(base).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._token = (adapter.identifier + adapter.variants[variant])[None].to(device)
        self._support = support_of(adapter.footprint, adapter.channels)

    @classmethod
    def of(cls, effect: Effect, variant: str | None, device: torch.device) -> "LookPainter":
        base = shared_denoiser()
        return cls(base, LookAdapter.of(effect, base), chart_of(effect), variant_row(effect, variant), device)

    def sigmas(self, steps: int) -> list[float]:
        return sigmas(steps)

    def denoisers(self, *views: View) -> Denoisers:
        person, (colours, pixels) = person_of(views[0]), self._adapter.senses.tolist()

        def denoiser(asked: bool, sees: bool) -> Denoise:
            @cache
            def condition() -> Condition:
                given = torch.tensor([[asked, sees * colours, sees * pixels]])
                parts = Condition.of(person, place_of(self.chart), self._adapter.footprint[None, None], given)
                return Condition(*(part.to(self._device) for part in parts))

            def denoise(latent: Tensor, sigma: float) -> Tensor:
                model = self._text_model if asked else self._image_model
                return model(latent, latent.new_full([1], sigma), condition(), self._token * asked)

            return denoise

        return Denoisers(denoiser(True, True), denoiser(False, True), denoiser(False, False))

    def decode(self, latent: Tensor, view: View) -> Layer:
        drawn = in_range(latent.cpu()) * self._support
        drawn *= drawn.abs() > FAINTEST
        if self.chart.matte:
            drawn *= torch.from_numpy(_near_matte(view))
        planes = list(at_chart_size(drawn, self.chart)[0].numpy())
        unmoved, retouch = [np.zeros_like(planes[0])] * 2, planes[TINT.stop :]
        planes = [
            *planes[: layer.TINT.stop],
            *unmoved,
            *(retouch if self._adapter.channels[TINT.stop :].any() else ()),
        ]
        return np.asarray(cv2.merge(planes), np.float32)

    @cached_property
    def _image_model(self) -> Denoiser:
        return copy.deepcopy(self._base).to(self._device)


def person_of(view: View) -> Person:
    mattes = _mattes_in(view)
    return person_in(view, mattes.window, mattes.all_logits)


def _mattes_in(view: View) -> WindowMattes:
    if not (view.chart and isinstance(view.chart.face.mattes, WindowMattes)):
        raise DmfError("This effect depends on the person, so it needs the mattes of dmf's own segmenter.")
    return view.chart.face.mattes


def _near_matte(view: View) -> np.ndarray:
    """What reaches the edge of the encoder's window is taken to go on beyond it."""
    mattes = _mattes_in(view)
    assert view.chart and view.chart.spec.matte
    likely = cv2.dilate(
        (mattes.coarse(view.chart.spec.matte) > LIKELY).view(np.uint8), np.ones((5, 5), np.uint8)
    )
    near = remap(likely, window_points(view.chart, mattes.window, coarseness(view.chart.spec)))
    return cv2.dilate(near, np.ones((5, 5), np.uint8)).astype(np.float32)


def _tolerance(chart: ChartSpec, adapter: LookAdapter) -> Tolerance:
    limits = np.full((2, 9), np.inf)
    if adapter.reads_pixels or chart.matte:
        limits[:, -1] = MATTE_SECONDS if chart.matte else SKIN_SECONDS
    else:
        limits[:, 3:6] = NEW_LIGHT
    return Tolerance(*limits)
