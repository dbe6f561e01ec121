"""A look behind the sampler's interface."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import cv2
import numpy as np

from dmf_core import DmfError, layer
from dmf_core.effects.effect import Effect
from dmf_core.effects.manifest import ChartSpec
from dmf_core.frame import remap
from dmf_core.interfaces import Painter, Tolerance, View
from dmf_core.layer import Layer
from dmf_core.sampler import Denoise, Denoisers
from dmf_plugins.image_control.inputs import (
    CELL,
    cells_of,
    coarseness,
    person_arrays,
    place_arrays,
    window_points,
)
from dmf_plugins.image_control.latent import CHANNELS, TINT, sigmas
from dmf_plugins.looks.adapter import LookAdapter
from dmf_plugins.looks.networks import denoiser_network, limits_network, shared_weights
from dmf_plugins.mattes.mattes import WindowMattes
from dmf_plugins.shared.adapter_file import chart_of, variant_row
from dmf_plugins.shared.networks import Weights

if TYPE_CHECKING:
    import torch

FAINTEST = 0.006  # what is weaker than this is the model's rounding
LIKELY = 0.15  # of a coarse matte; the layer is cleared far from it, which saves compositing there
# Seconds to hold a layer and to blend two. A matte follows the person by itself; teeth and lids move fast.
MATTE_SECONDS, SKIN_SECONDS = (0.12, 0.2), (0.07, 0.15)
NEW_LIGHT = 0.35  # a look that ignores the pixels is drawn again when the light's white changes this much


class LookPainter(Painter):
    has_black_level = True  # it was learnt from photos, so it has a camera's blur already
    uses_numpy = second_order = True
    animated = False

    def __init__(
        self,
        adapter: LookAdapter,
        chart: ChartSpec,
        variant: int = 0,
        device: torch.device | None = None,
        base: Weights | None = None,
    ) -> None:
        weights = base or shared_weights()
        self.chart, self.steps, self.grade = chart, adapter.steps, adapter.lut
        self.latent_shape = (1, CHANNELS, *(CELL * side for side in cells_of(chart)))
        self.tolerance = _tolerance(chart, adapter)
        self._adapter, self._token = adapter, (adapter.identifier + adapter.variants[variant])[None]
        self._text_model = denoiser_network(adapter.merged_into(weights), chart, device)
        self._image_model = cache(lambda: denoiser_network(weights, chart, device))
        self._limited = limits_network(chart)

    @classmethod
    def of(cls, effect: Effect, variant: str | None, device: torch.device | None) -> LookPainter:
        return cls(LookAdapter.of(effect), chart_of(effect), variant_row(effect, variant), device)

    def sigmas(self, steps: int) -> list[float]:
        return sigmas(steps)

    def denoisers(self, *views: View) -> Denoisers:
        seen = self._adapter.footprint, *person_of(views[0]), *place_arrays(self.chart)

        def denoiser(asked: bool, sees: bool) -> Denoise:
            def denoise(latent: np.ndarray, sigma: float) -> np.ndarray:
                model = self._text_model if asked else self._image_model()
                return model(
                    latent, [sigma], self._token * asked, [[asked, *sees * self._adapter.senses]], *seen
                )

            return denoise

        return Denoisers(denoiser(True, True), denoiser(False, True), denoiser(False, False))

    def decode(self, latent: np.ndarray, view: View) -> Layer:
        [drawn] = self._limited(latent, self._adapter.footprint, self._adapter.channels)
        drawn *= abs(drawn) > FAINTEST
        if self.chart.matte:
            drawn *= _near_matte(view)
        planes = [cv2.resize(plane, self.chart.size) for plane in drawn]
        retouch = planes[TINT.stop :] if self._adapter.channels[TINT.stop :].any() else ()
        unmoved = [np.zeros_like(planes[0])] * 2
        return np.asarray(cv2.merge([*planes[: layer.TINT.stop], *unmoved, *retouch]), np.float32)


def person_of(view: View) -> list[np.ndarray]:
    mattes = _mattes_in(view)
    return person_arrays(view, mattes.window, mattes.all_logits)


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
